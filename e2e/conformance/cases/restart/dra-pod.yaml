about: A running pod's claim is not prepared again, but is for the next pod; slices are wiped.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- observe: {pod/a: Ready}
- restartKubelet
- observe: {pod/a: Ready, plugin/gpu: Exists, slices: {has: {count: 0}}}
- pod: {name: b, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/b: Ready}
- delete: pod/a
- wait: {pod/a: Gone}
- delete: pod/b
- observe: {pod/b: Gone, plugin/gpu: Exists}
