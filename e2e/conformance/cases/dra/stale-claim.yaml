about: A claim cannot be prepared while an older one of the same name has not been unprepared.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], unprepare: claimFails}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/a: Ready}
- deleteWithin: {object: pod/a, seconds: 0}
- delete: resourceclaim/gpu
- wait: {plugin/gpu: {call: Unprepare}, resourceclaim/gpu: Gone}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: b, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- observe: {pod/b: {event: FailedPrepare}}
