about: A running pod keeps its device, with no new call, though the node has none until the plugin is back.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], prefers: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/a: Ready}
- begin: kubeletStop
- stopPlugin: gpu
- end: kubeletStop
- observe: {pod/a: Ready, resources: {has: {capacity: {example.com/gpu: "0"}}}}
- devicePlugin: {name: gpu, devices: [d0, d1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/b: Ready, plugin/gpu: Exists}
