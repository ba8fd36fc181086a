about: A static pod has a mirror, which comes back after a deletion while its container runs on.
node:
  staticPods:
  - metadata: {name: web, labels: {app: web}}
    spec: {containers: [{name: main, image: "localhost:5000/box:1"}]}
steps:
- observe: {mirror/web: Ready}
- delete: mirror/web
- sleep: 5
- observe: {mirror/web: Ready}
