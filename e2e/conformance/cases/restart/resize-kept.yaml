about: What a pod was allocated survives a restart, though its spec asks for more than the node has.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 1}}}]}
- wait: {pod/a: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {cpu: 5}}}]}}}
- wait: {pod/a: {condition: PodResizePending}}
- restartKubelet
- observe: {pod/a: Ready}
