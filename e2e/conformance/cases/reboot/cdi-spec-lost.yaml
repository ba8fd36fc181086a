about: CDI specs do not survive, so a driver that does not write them again leaves its pod stuck.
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
- wait: {pod/a: {event: FailedPrepare}}
- draDriver: {name: gpu, forgetsCdi: true}
- sleep: 3
- touch: pod/a
# The container goes back and forth between CreateContainerError and CrashLoopBackOff.
- observe: {events/a: {all: [{event: unresolvable}, {event: BackOff}]}, plugin/gpu: Exists}
