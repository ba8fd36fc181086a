about: The policy RestartContainer restarts the container whose memory changes.
node: {}
steps:
- pod:
    name: a
    containers:
    - name: main
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      resources: {requests: {memory: 64Mi}, limits: {memory: 64Mi}}
- wait: {pod/a: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {limits: {memory: 128Mi}}}]}}}
- observe: {pod/a: {all: [{restarted: 1}, {event: ResizeCompleted}]}}
