about: The device of a pod that finished, was rejected or was deleted goes to the next.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: finishes, restartPolicy: Never, containers: [{name: main, command: [sleep, "2"], resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/finishes: Succeeded}
- pod: {name: rejected, nodeSelector: {disk: ssd}, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/rejected: Failed}
- pod: {name: deleted, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- wait: {pod/deleted: Ready}
- delete: pod/deleted
- wait: {pod/deleted: Gone}
- pod: {name: last, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- observe: {pod/rejected: Failed, pod/last: Ready, plugin/gpu: Exists}
