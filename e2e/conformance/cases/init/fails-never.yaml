about: Under Never, an init container that fails fails the pod.
steps:
- pod:
    name: a
    restartPolicy: Never
    initContainers: [{name: fails, command: [sh, -c, "exit 2"]}, {name: later, command: ["true"]}]
- observe: {pod/a: Failed}
