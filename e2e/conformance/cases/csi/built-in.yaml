about: The built-in driver serves a pod from its start to its end.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- run: [fauxlet-csi-driver, --name, $NAMESPACE.example.com, --node-name, $NODE, --kubelet-root, $ROOT, --max-volumes, "5", --topology, example.com/zone=a]
- observe: {csinode: {has: {spec: {drivers: [{}]}}}, volumes: Exists}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- observe: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Gone}
