about: A deleted Node stays away, with its Lease, until the kubelet restarts.
node: {}
steps:
- wait: {lease: Exists, csinode: Exists}
- delete: node
- sleep: 12
- observe: {node: Gone, lease: Gone, csinode: Gone}
- restartKubelet
- observe: {node: {all: [Ready, {has: {spec: {taints: null}}}]}, lease: Exists, csinode: Exists}
