about: A Guaranteed pod cannot be resized, even one that shares its CPUs.
node: {cpuManagerPolicy: static, reservedCpu: 200m}
steps:
- pod: {name: a, containers: [{name: main, resources: {limits: {cpu: 200m, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {cpu: 300m}, limits: {cpu: 300m}}}]}}}
- observe: {pod/a: {condition: PodResizePending}}
