about: A CDI device that Allocate names must have a spec.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0], cdi: [example.com/gpu=d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/a: {waiting: CreateContainerError}}
