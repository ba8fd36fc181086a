about: Statuses show the QoS class and the resources of running and of finished containers.
node: {}
steps:
- pod:
    name: guaranteed
    initContainers: [{name: init, command: ["true"], resources: {limits: {cpu: 500m, memory: 64Mi}}}]
    containers: [{name: main, resources: {limits: {cpu: "0.25", memory: 64Mi}}}]
- pod:
    name: finished
    restartPolicy: Never
    containers: [{name: main, command: [sleep, "3"], resources: {requests: {cpu: 100m}, limits: {memory: 64Mi}}}]
- observe: {pod/guaranteed: Ready, pod/finished: Succeeded}
