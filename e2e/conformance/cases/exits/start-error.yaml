about: A command that cannot be run is an exit with code 128.
steps:
- pod:
    name: a
    restartPolicy: Never
    behavior: {startError: "failed to create containerd task: no such file"}
    containers: [{name: main, command: [/missing]}]
- observe: {pod/a: Failed}
