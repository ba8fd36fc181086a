about: While an init container runs, those after it wait.
steps:
- pod:
    name: a
    initContainers: [{name: done, command: ["true"]}, {name: slow, command: [sleep, "1000"]}, {name: later, command: ["true"]}]
- observe: {pod/a: {restarted: 0}}
