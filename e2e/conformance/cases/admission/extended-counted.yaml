about: An extended resource patched into capacity becomes allocatable and is counted, until it is removed.
node: {}
steps:
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: "3"}}}}
- observe: {resources: {has: {allocatable: {example.com/foo: "3"}}}}
- pod: {name: a, containers: [{name: main, resources: {limits: {example.com/foo: 2}}}]}
- wait: {pod/a: Ready}
- pod: {name: b, containers: [{name: main, resources: {limits: {example.com/foo: 2}}}]}
- observe: {pod/a: Ready, pod/b: Failed}
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: null}}}}
- observe: {resources: {has: {allocatable: {example.com/foo: null}}}}
