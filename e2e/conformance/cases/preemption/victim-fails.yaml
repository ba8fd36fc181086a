about: A critical pod takes the room of another, which fails if its container is killed.
node: {}
steps:
- pod: {name: victim, terminationGracePeriodSeconds: 2, containers: [{name: main, command: [sleep, "1000"], resources: {requests: {cpu: 3}}}]}
- wait: {pod/victim: Ready}
- pod: {name: critical, priorityClassName: system-node-critical, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- observe: {pod/victim: Failed, pod/critical: Ready}
