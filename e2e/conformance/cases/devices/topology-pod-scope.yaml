about: With the scope pod, all of a pod's containers must fit on one NUMA node together.
node: {topologyPolicy: single-numa-node, topologyScope: pod}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], numa: {d0: 0, d1: 1}}
- wait: {resources: {has: {allocatable: {example.com/gpu: "2"}}}}
- pod:
    name: a
    containers: [{name: one, resources: {limits: {example.com/gpu: 1}}}, {name: two, resources: {limits: {example.com/gpu: 1}}}]
- observe: {pod/a: Failed, plugin/gpu: Exists}
