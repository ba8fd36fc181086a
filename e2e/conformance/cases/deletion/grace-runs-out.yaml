about: A container that ignores SIGTERM stays ready through its grace period, and is then killed.
steps:
- pod: {name: a, kept: true, terminationGracePeriodSeconds: 15, containers: [{name: main, command: [sleep, "1000"]}]}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: {event: Killing}}
- observe: {pod/a: Failed}
