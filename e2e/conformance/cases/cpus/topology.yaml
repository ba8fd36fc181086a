about: Under a topology policy, a lack of CPUs is a lack of locality.
node: {cpuManagerPolicy: static, reservedCpu: 200m, topologyPolicy: single-numa-node}
steps:
- pod: {name: a, initContainers: [{name: init, command: ["true"], resources: {limits: {cpu: 1, memory: 64Mi}}}], containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/b: Failed, podresources/list: Exists}
