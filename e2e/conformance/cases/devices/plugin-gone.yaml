about: While a plugin is gone its devices keep their capacity and their holders, but none is allocatable.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], prefers: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- stopPlugin: gpu
- wait: {resources: {has: {allocatable: {example.com/gpu: "0"}}}}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- touch: pod/a
- observe: {pod/a: Ready, pod/b: Failed, resources: Exists}
- devicePlugin: {name: gpu, devices: [d0, d1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: c, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/c: Ready, plugin/gpu: Exists}
