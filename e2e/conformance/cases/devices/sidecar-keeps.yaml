about: The devices of a sidecar are not reused.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], prefers: [d0, d1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod:
    name: a
    initContainers: [{name: side, restartPolicy: Always, resources: {limits: {example.com/gpu: 1}}}]
    containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]
- observe: {pod/a: Ready, plugin/gpu: Exists}
