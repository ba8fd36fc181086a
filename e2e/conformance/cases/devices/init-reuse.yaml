about: A container takes the devices of init containers first.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2, d3], prefers: [d3, d2, d1, d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "4"}}}}
- pod:
    name: a
    initContainers:
    - {name: first, command: ["true"], resources: {limits: {example.com/gpu: 1}}}
    - {name: second, command: ["true"], resources: {limits: {example.com/gpu: 1}}}
    containers: [{name: main, resources: {limits: {example.com/gpu: 3}}}]
- observe: {pod/a: Ready, plugin/gpu: Exists}
