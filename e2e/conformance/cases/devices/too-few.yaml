about: A pod that asks for more than is free is rejected by the device manager, before any check of fit.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [any-0, any-1, any-2]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "3"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 2, cpu: 100}}}]}
- observe: {pod/a: Ready, pod/b: Failed, plugin/gpu: Exists}
