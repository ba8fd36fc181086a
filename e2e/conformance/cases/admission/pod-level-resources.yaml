about: A pod's own requests replace those of its containers, and decide its QoS class.
node: {}
steps:
- pod:
    name: a
    resources: {requests: {cpu: 3, memory: 128Mi}, limits: {cpu: 3, memory: 128Mi}}
    containers: [{name: main, resources: {requests: {cpu: 1}}}]
- wait: {pod/a: Ready}
- pod: {name: b, resources: {requests: {cpu: 2}}, containers: [{name: main, resources: {requests: {cpu: 500m}}}]}
- observe: {pod/a: Ready, pod/b: Failed}
