about: List has the active pods, with their containers and sidecars, and an entry for each device.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0, d1, d2], numa: {d0: 0, d1: 0, d2: 1}, prefers: [d0, d1, d2]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "3"}}}}
- pod:
    name: holder
    initContainers:
    - {name: init, command: ["true"]}
    - {name: side, restartPolicy: Always, resources: {limits: {example.com/gpu: 1}}}
    containers: [{name: main, resources: {limits: {example.com/gpu: 2}}}]
- pod: {name: plain}
- pod: {name: finished, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- pod: {name: rejected, nodeSelector: {disk: ssd}}
- wait: {pod/holder: Ready, pod/plain: Ready, pod/finished: Succeeded, pod/rejected: Failed}
- observe: {podresources/list: Exists}
