about: A pod that fills the last millicore is admitted, and the next is rejected for good.
node: {reservedCpu: 500m}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 3}}}]}
- pod: {name: b, containers: [{name: main, resources: {requests: {cpu: 500m}}}]}
- wait: {pod/a: Ready, pod/b: Ready}
- pod: {name: c, containers: [{name: main, resources: {requests: {cpu: 1m}}}]}
- observe: {pod/b: Ready, pod/c: Failed}
- delete: pod/a
- observe: {pod/a: Gone, pod/c: Failed}
