about: Under memory pressure a BestEffort pod is rejected before any other check, unless it tolerates that or is critical.
node: {}
steps:
- begin: memoryPressure
- wait: {node: {condition: MemoryPressure}}
- pod: {name: best-effort, nodeSelector: {disk: ssd}}
# These would be evicted if admitted, so they are made to fail a later check.
- pod: {name: burstable, nodeSelector: {disk: ssd}, containers: [{name: main, resources: {requests: {cpu: 100m}}}]}
- pod: {name: tolerant, nodeSelector: {disk: ssd}, tolerations: [{key: node.kubernetes.io/memory-pressure, operator: Exists}]}
- pod: {name: critical, priorityClassName: system-node-critical}
- observe: {pod/best-effort: Failed, pod/burstable: Failed, pod/tolerant: Failed, pod/critical: Ready}
