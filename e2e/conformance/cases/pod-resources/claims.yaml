about: A container that names a claim, or one request of it, is listed with the claim's devices.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0, d1]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu, two: gpu}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers:
    - {name: whole, resources: {claims: [{name: gpu}]}}
    - {name: part, resources: {claims: [{name: gpu, request: two}]}}
    - {name: none}
- observe: {pod/a: Ready, podresources/list: Exists}
