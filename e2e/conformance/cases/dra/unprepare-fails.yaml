about: While unprepare fails, a deleted pod stays, with no event and no terminal phase.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], unprepare: claimFails}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/a: Ready}
- delete: pod/a
- wait: {plugin/gpu: {call: Unprepare}}
- sleep: 16
- observe: {pod/a: Exists}
- draDriver: {name: gpu}
- observe: {pod/a: Gone, retried/gpu: Exists}
