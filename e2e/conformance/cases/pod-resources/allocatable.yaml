about: GetAllocatableResources has the healthy devices of device plugins, in use or not.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2], unhealthy: [d1], numa: {d2: 1}}
- draDriver: {name: nic, devices: [n0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}, plugin/nic: {call: Notify}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- observe: {podresources/allocatable: Exists}
