about: A runtime class's overhead is added to the request.
steps:
- apply:
    apiVersion: node.k8s.io/v1
    kind: RuntimeClass
    metadata: {name: $NAMESPACE}
    handler: runc
    overhead: {podFixed: {cpu: 250m}}
- sleep: 1
- pod: {name: a, runtimeClassName: $NAMESPACE, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
- observe: {pod/a: Failed}
