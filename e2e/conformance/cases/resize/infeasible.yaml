about: A resize beyond the node is infeasible, memory first, until it is taken back.
node: {}
steps:
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 1, memory: 64Mi}}}]}
- wait: {pod/a: Ready}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {cpu: 5}}}]}}}
- observe: {pod/a: {condition: PodResizePending}}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {memory: 1Ti}}}]}}}
- observe: {pod/a: {has: {status: {observedGeneration: 3}}}}
- patch: {object: pod/a, subresource: resize, with: {spec: {containers: [{name: main, resources: {requests: {cpu: 1, memory: 64Mi}}}]}}}
- observe: {pod/a: {has: {status: {observedGeneration: 4}}}}
