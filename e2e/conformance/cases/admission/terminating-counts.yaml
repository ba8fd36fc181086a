about: A pod holds its requests while it is stopping, and no longer once it is deleted by force.
node: {}
steps:
- pod: {name: a, terminationGracePeriodSeconds: 300, containers: [{name: main, command: [sleep, "1000"], resources: {requests: {cpu: 3}}}]}
- wait: {pod/a: Ready}
- delete: pod/a
- pod: {name: b, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- observe: {pod/b: Failed}
- deleteWithin: {object: pod/a, seconds: 0}
- wait: {pod/a: Gone}
- pod: {name: c, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- observe: {pod/c: Ready}
