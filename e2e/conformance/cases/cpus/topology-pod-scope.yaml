about: Under a topology policy, a lack of CPUs is a lack of locality, also for a whole pod.
node: {cpuManagerPolicy: static, reservedCpu: 200m, topologyPolicy: restricted, topologyScope: pod}
steps:
- pod: {name: a, initContainers: [{name: init, command: ["true"], resources: {limits: {cpu: 1, memory: 64Mi}}}], containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/b: Failed, podresources/list: Exists}
