about: Up to 1.34.3, a claim that is listed after a prepared one is never prepared.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0, d1]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: shared, requests: {one: gpu}}
- claim: {name: own, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: shared, resourceClaimName: shared}]}
- wait: {pod/a: Ready}
- pod:
    name: b
    scheduled: true
    resourceClaims: [{name: shared, resourceClaimName: shared}, {name: own, resourceClaimName: own}]
    containers: [{name: main, resources: {claims: [{name: shared}, {name: own}]}}]
- observe: {pod/b: {event: Pulled}, plugin/gpu: Exists}
