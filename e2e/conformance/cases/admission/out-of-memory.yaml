about: Memory is counted in bytes, against capacity less the eviction threshold.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {memory: 60Gi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {requests: {memory: 4Gi}}}]}
- observe: {pod/b: Failed}
