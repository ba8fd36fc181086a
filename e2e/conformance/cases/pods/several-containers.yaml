about: Container statuses are sorted by name, those of init containers by their order.
steps:
- pod:
    name: a
    initContainers: [{name: second-letter, command: ["true"]}, {name: first-letter, command: [sh, -c, "echo hello && exit 0"]}]
    containers: [{name: zebra}, {name: ant}]
- observe: {pod/a: Ready}
