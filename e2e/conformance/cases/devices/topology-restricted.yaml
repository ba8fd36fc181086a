about: Under restricted, devices may span NUMA nodes only if they would have to on an empty machine.
node: {topologyPolicy: restricted}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2, d3], numa: {d0: 0, d1: 0, d2: 1, d3: 1}, unhealthy: [d1, d3]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod: {name: scattered, containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]}
- wait: {pod/scattered: Failed}
- devicePlugin: {name: gpu, devices: [d0, d1, d2, d3], numa: {d0: 0, d1: 0, d2: 1, d3: 1}, unhealthy: [d3]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "3"}}}}
- pod: {name: wide, containers: [{name: main, resources: {limits: {example.com/gpu: 3}}}]}
- observe: {pod/scattered: Failed, pod/wide: Ready, plugin/gpu: Exists}
