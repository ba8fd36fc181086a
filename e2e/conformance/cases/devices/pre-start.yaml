about: PreStartContainer comes before each start of a container, and Allocate only once.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0], preStart: true}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- patch: {object: pod/a, with: {spec: {containers: [{name: main, image: "localhost:5000/changed:1"}]}}}
- observe: {pod/a: {restarted: 1}, plugin/gpu: Exists}
