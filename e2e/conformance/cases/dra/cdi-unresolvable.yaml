about: A CDI device without a spec keeps its container from being made, and is not prepared again.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], forgetsCdi: true}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers: [{name: user, resources: {claims: [{name: gpu}]}}, {name: bystander}]
- wait: {pod/a: {waiting: CreateContainerError}}
- draDriver: {name: gpu}
- touch: pod/a
- observe: {pod/a: {waiting: CreateContainerError}, plugin/gpu: Exists}
