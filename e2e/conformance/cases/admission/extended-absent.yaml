about: An extended resource that the node does not list is ignored, in init containers too.
steps:
- pod:
    name: a
    initContainers: [{name: init, command: ["true"], resources: {limits: {example.com/absent: 2}}}]
    containers: [{name: main, resources: {limits: {example.com/absent: 1}}}]
- observe: {pod/a: Ready}
