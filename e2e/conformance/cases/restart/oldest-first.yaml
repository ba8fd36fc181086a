about: Pods are admitted again by age, so the younger loses when there is no longer room for both.
node: {}
steps:
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: "2"}}}}
- wait: {resources: {has: {allocatable: {example.com/foo: "2"}}}}
- pod: {name: older, containers: [{name: main, resources: {limits: {example.com/foo: 1}}}]}
- sleep: 2
# The kubelet sends a rejected container SIGTERM and SIGKILL in a race, so this one ignores the first.
- pod: {name: junior, containers: [{name: main, command: [sleep, "1000"], resources: {limits: {example.com/foo: 1}}}]}
- wait: {pod/older: Ready, pod/junior: Ready}
- patch: {object: node, subresource: status, with: {status: {capacity: {example.com/foo: "1"}}}}
- wait: {resources: {has: {allocatable: {example.com/foo: "1"}}}}
- restartKubelet
- observe: {pod/older: Ready, pod/junior: Failed, resources: Exists}
