about: While Allocate hangs no pod is admitted, not even one without devices.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0], hangs: Allocate}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {plugin/gpu: {call: "Allocate [d0]"}}
- pod: {name: plain}
- observe: {pod/a: Exists, pod/plain: Exists}
- devicePlugin: {name: gpu, devices: [d0]}
- observe: {pod/a: Ready, pod/plain: Ready, plugin/gpu: Exists}
