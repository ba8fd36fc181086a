about: An error from PreStartContainer leaves the container waiting, until a later call succeeds.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0], preStart: true, fails: PreStartContainer}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/a: {waiting: CreateContainerConfigError}}
- devicePlugin: {name: gpu, devices: [d0], preStart: true}
- touch: pod/a
- observe: {pod/a: Ready, retried/gpu: Exists}
