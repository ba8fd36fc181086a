about: A pod waits for its driver to register.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], unregistered: true}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- observe: {pod/a: {event: FailedPrepare}}
- stopPlugin: gpu
- draDriver: {name: gpu}
- wait: {plugin/gpu: {call: Notify}}
- touch: pod/a
- observe: {pod/a: Ready, plugin/gpu: Exists}
