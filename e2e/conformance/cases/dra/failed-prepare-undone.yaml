about: A claim whose prepare failed is unprepared when its pod is deleted.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], prepare: claimFails}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, kept: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/a: {event: FailedPrepare}}
- delete: pod/a
- observe: {pod/a: Failed, retried/gpu: Exists}
