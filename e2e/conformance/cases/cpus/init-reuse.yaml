about: A container takes over the CPU of an init container, but not that of a sidecar.
node: {cpuManagerPolicy: static, reservedCpu: 200m}
steps:
- pod: {name: sidecar, initContainers: [{name: side, restartPolicy: Always, resources: {limits: {cpu: 1, memory: 64Mi}}}], containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/sidecar: Failed}
- pod: {name: a, initContainers: [{name: init, command: ["true"], resources: {limits: {cpu: 1, memory: 64Mi}}}], containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/a: Ready, podresources/list: Exists}
