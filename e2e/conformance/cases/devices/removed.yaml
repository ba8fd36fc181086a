about: A device that is no longer listed leaves capacity, and its holder runs on.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], prefers: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- devicePlugin: {name: gpu, devices: [d1], prefers: [d0]}
- wait: {resources: {has: {capacity: {example.com/gpu: "1"}}}}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- touch: pod/a
- observe: {pod/a: Ready, pod/b: Exists, resources: Exists, plugin/gpu: Exists}
