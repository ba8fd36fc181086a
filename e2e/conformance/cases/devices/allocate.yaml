about: A plugin's devices become allocatable, and each container gets its own with one call.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2], prefers: [d2, d0, d1]}
- observe: {resources: {has: {allocatable: {example.com/gpu: "3"}}}, plugin/gpu: Exists}
- pod:
    name: a
    containers:
    - {name: one, resources: {limits: {example.com/gpu: 1}}}
    - {name: none}
    - {name: two, resources: {limits: {example.com/gpu: 2}}}
- observe: {pod/a: Ready, plugin/gpu: Exists, resources: Exists}
