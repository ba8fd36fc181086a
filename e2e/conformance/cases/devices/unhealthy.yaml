about: Unhealthy devices are not allocatable, and show in the status of the pod that holds them, which runs on.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1], unhealthy: [d1]}
- observe: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/a: Ready}
- devicePlugin: {name: gpu, devices: [d0, d1], unhealthy: [d0, d1]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "0"}}}}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe:
    pod/a: {has: {status: {containerStatuses: [{allocatedResourcesStatus: [{resources: [{health: Unhealthy}]}]}]}}}
    pod/b: Failed
    resources: Exists
- devicePlugin: {name: gpu, devices: [d0, d1]}
- observe:
    pod/a: {has: {status: {containerStatuses: [{allocatedResourcesStatus: [{resources: [{health: Healthy}]}]}]}}}
    resources: {has: {allocatable: {example.com/gpu: "2"}}}
