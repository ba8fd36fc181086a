about: A sidecar runs on beside later init containers and the pod's containers.
steps:
- pod: {name: a, initContainers: [{name: side, restartPolicy: Always}, {name: init, command: ["true"]}]}
- observe: {pod/a: Ready}
