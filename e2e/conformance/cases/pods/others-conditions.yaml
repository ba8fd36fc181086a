about: Others' conditions stay through a pod's life, and their edits to the kubelet's are undone.
steps:
- pod: {name: a, kept: true}
- wait: {pod/a: Ready}
- patch:
    object: pod/a
    subresource: status
    with: {status: {conditions: [{type: example.com/mine, status: "True", reason: Because}, {type: Ready, status: "False"}]}}
- observe: {pod/a: {all: [Ready, {condition: example.com/mine}]}}
- delete: pod/a
- observe: {pod/a: Succeeded}
