about: Extended resources that others patched in survive a restart, though no device plugin ever ran.
node: {}
steps:
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: "2"}}}}
- wait: {resources: {has: {allocatable: {example.com/foo: "2"}}}}
- restartKubelet
- observe: {resources: Exists}
