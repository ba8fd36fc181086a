about: A pod with a claim waits for its driver, is prepared again, and restarts.
# With health on, the kubelet lists the device twice, and the API server refuses the status.
node: {featureGates: {ResourceHealthStatus: false}}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers: [{name: main, resources: {claims: [{name: gpu}]}}]
- wait: {pod/a: Ready}
- begin: powerOff
- stopPlugin: gpu
- end: powerOff
- observe: {pod/a: {event: FailedPrepare}, slices: {has: {count: 0}}}
- draDriver: {name: gpu}
- sleep: 3
- touch: pod/a
- observe: {pod/a: {restarted: 1}, plugin/gpu: Exists, podresources/list: Exists}
