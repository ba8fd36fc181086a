about: Each way in which a prepare can go wrong gives its own event, and a later one can succeed.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], prepare: callFails}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- observe: {pod/a: {event: the driver is on fire}}
- draDriver: {name: gpu, prepare: claimFails}
- touch: pod/a
- wait: {pod/a: {event: the device is on fire}}
- draDriver: {name: gpu, prepare: skipsClaims}
- touch: pod/a
- wait: {pod/a: {event: skipped}}
- draDriver: {name: gpu, prepare: answersUnknownClaim}
- touch: pod/a
- wait: {pod/a: {event: unknown claim}}
- draDriver: {name: gpu}
- touch: pod/a
- observe: {pod/a: Ready, retried/gpu: Exists}
