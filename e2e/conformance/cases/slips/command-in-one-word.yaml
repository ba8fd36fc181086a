about: A whole command line in the first word names no program.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, command: [sleep 10]}]
- observe: {pod/a: Failed}
