about: Under memory pressure all but critical pods are evicted.
node: {}
steps:
- pod: {name: killed, terminationGracePeriodSeconds: 2, containers: [{name: main, command: [sleep, "1000"]}]}
- pod: {name: clean, containers: [{name: main, resources: {requests: {memory: 1Gi}}}]}
- pod: {name: critical, priorityClassName: system-node-critical}
- wait: {pod/killed: Ready, pod/clean: Ready, pod/critical: Ready}
# The message names a container only once its usage has been measured.
- sleep: 20
- begin: memoryPressure
- observe: {pod/killed: Failed, pod/clean: NotReady, pod/critical: Ready, node: {condition: MemoryPressure}}
