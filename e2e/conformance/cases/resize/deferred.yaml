about: A resize with no room now waits, and goes ahead when another pod leaves.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 1}}}]}
- pod: {name: b, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- wait: {pod/a: Ready, pod/b: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {cpu: 3}}}]}}}
- observe: {pod/a: {condition: PodResizePending}}
- delete: pod/b
- observe: {pod/a: {event: ResizeCompleted}}
