about: Huge pages are a resource of their own, and allocatable memory lacks them.
node: {hugePages: 32}
steps:
- pod: {name: a, containers: [{name: main, resources: {limits: {memory: 64Mi, hugepages-2Mi: 100Mi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {memory: 64Mi, hugepages-2Mi: 30Mi}}}]}
- pod: {name: c, containers: [{name: main, resources: {requests: {memory: 64Gi}}}]}
- observe: {pod/a: Ready, pod/b: Failed, pod/c: Failed}
