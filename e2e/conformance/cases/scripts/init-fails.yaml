about: An init container whose script fails holds the pod back.
steps:
- pod:
    name: a
    restartPolicy: Never
    initContainers: [{name: init, command: [sh, -c, "echo bad >&2; exit 1"]}]
- observe: {pod/a: Failed}
