about: A pod is ready only when the conditions of all its gates are true.
steps:
- pod: {name: a, readinessGates: [{conditionType: example.com/one}, {conditionType: example.com/two}]}
- observe: {pod/a: {condition: ContainersReady}}
- patch:
    object: pod/a
    subresource: status
    with: {status: {conditions: [{type: example.com/one, status: "True"}, {type: example.com/two, status: "False"}]}}
- observe: {pod/a: {condition: example.com/one}}
- patch: {object: pod/a, subresource: status, with: {status: {conditions: [{type: example.com/two, status: "True"}]}}}
- observe: {pod/a: Ready}
