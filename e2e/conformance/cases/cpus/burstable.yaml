about: A Burstable pod has no CPU to itself.
node: {cpuManagerPolicy: static, reservedCpu: 200m}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 1, memory: 64Mi}, limits: {cpu: 1}}}]}
- observe: {pod/a: Ready, podresources/list: Exists}
