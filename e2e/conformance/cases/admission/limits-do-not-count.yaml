about: Limits may exceed the node, unless they stand in for missing requests.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 100m, memory: 32Mi}, limits: {cpu: 16, memory: 1Ti}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {cpu: 16}}}]}
- observe: {pod/a: Ready, pod/b: Failed}
