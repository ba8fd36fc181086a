about: A critical pod that nothing can make room for is rejected, as is one that fails another check too.
node: {}
steps:
- pod: {name: peer, priorityClassName: system-node-critical, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
- wait: {pod/peer: Ready}
- pod: {name: critical, priorityClassName: system-node-critical, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- pod:
    name: misplaced
    priorityClassName: system-node-critical
    nodeSelector: {disk: ssd}
    containers: [{name: main, resources: {requests: {cpu: 2}}}]
- observe: {pod/critical: Failed, pod/misplaced: Failed}
