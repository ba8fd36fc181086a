about: A sidecar is stopped when the containers are done, and its exit code does not count.
steps:
- pod:
    name: a
    restartPolicy: Never
    terminationGracePeriodSeconds: 2
    initContainers: [{name: side, restartPolicy: Always, command: [sleep, "1000"]}]
    containers: [{name: main, command: [sleep, "2"]}]
- observe: {pod/a: Succeeded}
