about: A static pod runs on over a kubelet's restart, and starts again after a reboot.
node:
  staticPods:
  - metadata: {name: web, labels: {app: web}}
    spec: {containers: [{name: main, image: "localhost:5000/box:1"}]}
steps:
- wait: {mirror/web: Ready}
- restartKubelet
- sleep: 3
- observe: {mirror/web: Ready}
- reboot
- observe: {mirror/web: {all: [Ready, {restarted: 1}]}}
