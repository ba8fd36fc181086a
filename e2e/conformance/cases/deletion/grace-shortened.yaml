about: A second deletion with a shorter grace period does not hurry a stop that is under way.
steps:
- pod: {name: a, kept: true, terminationGracePeriodSeconds: 25, containers: [{name: main, command: [sleep, "1000"]}]}
- wait: {pod/a: Ready}
- delete: pod/a
- wait: {pod/a: {event: Killing}}
- deleteWithin: {object: pod/a, seconds: 1}
- sleep: 5
- observe: {pod/a: Exists}
- observe: {pod/a: Failed}
