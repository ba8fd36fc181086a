about: Only a Guaranteed pod's container with whole CPUs has them to itself, and never a reserved one.
node: {cpuManagerPolicy: static, reservedCpu: 200m}
steps:
- pod: {name: whole, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}, {name: part, resources: {limits: {cpu: 200m, memory: 64Mi}}}]}
- pod: {name: plain}
- wait: {pod/whole: Ready, pod/plain: Ready}
- observe: {podresources/list: Exists, podresources/allocatable: Exists}
