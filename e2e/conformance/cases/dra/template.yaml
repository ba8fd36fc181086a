about: A claim from a template is prepared before its pod starts, and unprepared when the pod is deleted.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, template: true, requests: {one: gpu}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: generated, resourceClaimTemplateName: gpu}]
    containers: [{name: main, resources: {claims: [{name: generated}]}}]
- observe: {pod/a: Ready, plugin/gpu: Exists}
- delete: pod/a
- observe: {pod/a: Gone, plugin/gpu: Exists}
