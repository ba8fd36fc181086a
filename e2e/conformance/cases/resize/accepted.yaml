about: A resize that fits changes a running container in place.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- observe: {pod/a: Ready}
- patch:
    object: pod/a
    subresource: resize
    with: {spec: {containers: [{name: main, resources: {requests: {cpu: 2, memory: 128Mi}, limits: {cpu: 2, memory: 128Mi}}}]}}
- observe: {pod/a: {event: ResizeCompleted}}
- pod: {name: b, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
- observe: {pod/b: Failed}
