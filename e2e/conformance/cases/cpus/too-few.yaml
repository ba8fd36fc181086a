about: A pod that finds no free CPU is rejected, and a later one gets that of a pod which has gone.
node: {cpuManagerPolicy: static, reservedCpu: 200m}
steps:
- pod: {name: a, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/b: Failed}
- delete: pod/a
- wait: {pod/a: Gone}
- pod: {name: c, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/c: Ready, podresources/list: Exists}
