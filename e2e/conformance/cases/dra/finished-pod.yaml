about: A claim that no container uses is prepared too, and unprepared when its pod finishes.
node: {}
steps:
- draDriver: {name: gpu, devices: [d0]}
- wait: {plugin/gpu: {call: Notify}}
- claim: {name: gpu, requests: {one: gpu}}
- pod:
    name: a
    scheduled: true
    restartPolicy: Never
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers: [{name: main, command: [sleep, "2"]}]
- observe: {pod/a: Succeeded, plugin/gpu: Exists}
