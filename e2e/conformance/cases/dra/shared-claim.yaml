about: A shared claim is prepared for its first pod and unprepared after its last.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/a: Ready}
- pod: {name: b, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/b: Ready}
- delete: pod/a
- observe: {pod/a: Gone, pod/b: Ready, plugin/gpu: Exists}
- delete: pod/b
- observe: {pod/b: Gone, plugin/gpu: Exists}
