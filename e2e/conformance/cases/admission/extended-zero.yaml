about: An extended resource that the node lists as zero is rejected.
node: {}
steps:
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: "0"}}}}
- observe: {resources: {has: {allocatable: {example.com/foo: "0"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/foo: 1}}}]}
- observe: {pod/a: Failed}
