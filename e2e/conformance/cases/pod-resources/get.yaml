about: Get answers for one pod, finished or not, and has an error for a pod that it does not know.
node: {}
steps:
- devicePlugin: {name: gpu, devices: [d0]}
- wait: {resources: {has: {allocatable: {example.com/gpu: "1"}}}}
- pod: {name: holder, containers: [{name: main, resources: {limits: {example.com/gpu: 1}}}]}
- pod: {name: finished, restartPolicy: Never, containers: [{name: main, command: ["true"]}]}
- wait: {pod/holder: Ready, pod/finished: Succeeded}
- observe: {podresources/get/holder: Exists, podresources/get/finished: Exists, podresources/get/absent: Exists}
