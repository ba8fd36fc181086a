about: A sidecar can be resized, and the room that it gives up is free for others.
node: {}
steps:
- pod: {name: a, initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 3}}}]}
- wait: {pod/a: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {initContainers: [{name: side, resources: {requests: {cpu: 1}}}]}}}
- observe: {pod/a: {event: ResizeCompleted}}
- pod: {name: b, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
- observe: {pod/b: Ready}
