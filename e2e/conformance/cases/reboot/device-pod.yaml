about: A pod with a device fails for good, as it is admitted before its plugin is back.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- begin: powerOff
- stopPlugin: gpu
- end: powerOff
- observe: {pod/a: Failed, resources: {has: {capacity: {example.com/gpu: "0"}}}}
- devicePlugin: {name: gpu, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/b: Ready, plugin/gpu: Exists}
