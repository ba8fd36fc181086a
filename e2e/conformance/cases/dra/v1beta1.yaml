about: The kubelet speaks the first version in the driver's list that it knows.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0], versions: [v2.DRAPlugin, v1beta1.DRAPlugin, v1.DRAPlugin]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod: {name: a, scheduled: true, resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Gone, plugin/gpu: Exists}
