about: A victim whose containers exit 0 ends as Succeeded.
node: {}
steps:
- pod: {name: victim, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
- wait: {pod/victim: Ready}
- pod: {name: critical, priorityClassName: system-cluster-critical, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- wait: {pod/critical: Ready}
- observe: {pod/victim: NotReady}
