about: Ephemeral storage is a resource like the others.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {ephemeral-storage: 6Gi}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {requests: {ephemeral-storage: 5Gi}}}]}
- observe: {pod/a: Ready, pod/b: Failed}
