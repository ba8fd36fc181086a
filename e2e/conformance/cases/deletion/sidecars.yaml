about: While sidecars stop, the status stands still; one that ignores SIGTERM is killed, and the pod still succeeds.
steps:
- pod:
    name: a
    kept: true
    terminationGracePeriodSeconds: 15
    initContainers: [{name: first, restartPolicy: Always}, {name: stubborn, restartPolicy: Always, command: [sleep, "1000"]}, {name: last, restartPolicy: Always}]
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: {event: Killing}}
- observe: {pod/a: Succeeded}
