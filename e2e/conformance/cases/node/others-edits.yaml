about: A kubelet keeps others' conditions and labels on its Node, and repairs what is its own.
node: {}
steps:
- patch: {object: node, with: {metadata: {labels: {example.com/added: x, kubernetes.io/os: plan9}}}}
- wait: {node: {has: {labels: {example.com/added: x, kubernetes.io/os: linux}}}}
- patch:
    object: node
    subresource: status
    with: {status: {capacity: {cpu: "99"}, conditions: [{type: KernelDeadlock, status: "False", reason: NoDeadlock}]}}
- observe: {node: {has: {status: {capacity: {cpu: "4"}, conditions: [{type: KernelDeadlock}]}}}}
