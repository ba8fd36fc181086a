about: Guaranteed pods are spared, and of the others the one closest to the shortfall goes.
node: {}
steps:
- pod: {name: guaranteed, containers: [{name: main, resources: {limits: {cpu: 1, memory: 64Mi}}}]}
- pod: {name: large, containers: [{name: main, resources: {requests: {cpu: 1500m}}}]}
- pod: {name: enough, containers: [{name: main, resources: {requests: {cpu: 1}}}]}
- pod: {name: small, containers: [{name: main, resources: {requests: {cpu: 500m}}}]}
- wait: {pod/guaranteed: Ready, pod/large: Ready, pod/enough: Ready, pod/small: Ready}
- pod: {name: critical, priorityClassName: system-node-critical, containers: [{name: main, resources: {requests: {cpu: 1}}}]}
- wait: {pod/critical: Ready}
- observe: {pod/guaranteed: Ready, pod/large: Ready, pod/enough: NotReady, pod/small: Ready}
