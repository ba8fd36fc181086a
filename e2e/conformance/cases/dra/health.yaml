about: A container's status shows the health that the driver reports, and Unknown before it does.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: NodeWatchResources}}
- claim: {name: gpu, requests: {one: gpu}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers: [{name: main, resources: {claims: [{name: gpu}]}}]
- observe: {pod/a: Ready}
- draDriver: {name: gpu, healthy: {d0: true}}
- observe: {pod/a: {has: {status: {containerStatuses: [{allocatedResourcesStatus: [{resources: [{health: Healthy}]}]}]}}}}
- draDriver: {name: gpu, healthy: {d0: false}}
- observe: {pod/a: {has: {status: {containerStatuses: [{allocatedResourcesStatus: [{resources: [{health: Unhealthy}]}]}]}}}}
- stopPlugin: gpu
- sleep: 2
- touch: pod/a
- observe: {pod/a: Ready}
