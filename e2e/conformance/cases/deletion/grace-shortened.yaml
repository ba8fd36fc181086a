about: A second deletion can shorten the grace period.
steps:
- pod: {name: a, kept: true, terminationGracePeriodSeconds: 1000, containers: [{name: main, command: [sleep, "1000"]}]}
- wait: {pod/a: Ready}
- delete: pod/a
- wait: {pod/a: {event: Killing}}
- deleteWithin: {object: pod/a, seconds: 2}
- observe: {pod/a: Failed}
