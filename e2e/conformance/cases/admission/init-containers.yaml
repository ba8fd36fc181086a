about: A pod asks for the larger of its containers' sum and its largest init container.
steps:
- pod:
    name: init-larger
    initContainers:
    - {name: one, resources: {requests: {cpu: 5}}}
    - {name: two, resources: {requests: {cpu: 7}}}
    containers: [{name: a, resources: {requests: {cpu: 3}}}, {name: b, resources: {requests: {cpu: 3}}}]
- pod:
    name: sum-larger
    initContainers: [{name: one, resources: {requests: {cpu: 5}}}]
    containers: [{name: a, resources: {requests: {cpu: 3}}}, {name: b, resources: {requests: {cpu: 3}}}]
- observe: {pod/init-larger: Failed, pod/sum-larger: Failed}
