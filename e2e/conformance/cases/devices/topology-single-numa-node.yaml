about: Under single-numa-node, a container's devices come from one NUMA node or it is rejected.
node: {topologyPolicy: single-numa-node}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2, d3], numa: {d0: 0, d1: 0, d2: 1, d3: 1}, prefers: [d3, d1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "4"}}}}
- pod: {name: one, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/one: Ready}
- pod: {name: three, containers: [{name: main, resources: {limits: {example.com/gpu: 3}}}]}
- wait: {pod/three: Failed}
- pod: {name: two, containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]}
- observe: {pod/one: Ready, pod/two: Ready, pod/three: Failed, plugin/gpu: Exists}
