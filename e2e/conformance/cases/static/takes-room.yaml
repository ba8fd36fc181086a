about: A static pod counts against its node.
node:
  staticPods:
  - metadata: {name: web, labels: {app: web}}
    spec: {containers: [{name: main, image: "localhost:5000/box:1", resources: {limits: {cpu: 3}}}]}
steps:
- wait: {mirror/web: Ready}
- pod: {name: a, containers: [{name: main, resources: {requests: {cpu: 2}}}]}
- observe: {pod/a: Failed}
