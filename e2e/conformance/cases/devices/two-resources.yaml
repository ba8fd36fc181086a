about: A container can hold the devices of two plugins.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0]}
- devicePlugin: {name: nic, devices: [n0, n1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1", example.com/nic: "2"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1, example.com/nic: 2}}}]}
- observe: {pod/a: Ready, plugin/gpu: Exists, plugin/nic: Exists}
