about: A kubelet registers a Node, and makes its Lease and CSINode.
node: {}
steps:
- observe: {node: {has: {spec: {taints: null}}}, lease: Exists, csinode: Exists}
