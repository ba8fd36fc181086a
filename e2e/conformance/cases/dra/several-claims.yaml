about: Each driver gets one call with all its claims.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0, d1]}
- draDriver: {name: nic, devices: [n0]}
- wait: {plugin/gpu: {call: Notify}, plugin/nic: {call: Notify}}
- claim: {name: plain, requests: {one: gpu}}
- claim: {name: mixed, requests: {one: gpu, two: nic}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: plain, resourceClaimName: plain}, {name: mixed, resourceClaimName: mixed}]}
- observe: {pod/a: Ready, plugin/gpu: Exists, plugin/nic: Exists}
- delete: pod/a
- observe: {pod/a: Gone, plugin/gpu: Exists, plugin/nic: Exists}
