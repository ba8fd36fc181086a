about: Without a topology policy, NUMA nodes play no part in the choice.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2, d3], numa: {d0: 0, d1: 0, d2: 1, d3: 1}, prefers: [d0, d3]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "4"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]}
- observe: {pod/a: Ready, plugin/gpu: Exists}
