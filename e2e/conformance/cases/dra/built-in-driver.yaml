about: The program fauxlet-dra-driver publishes its devices and serves a pod.
node: {}
steps:
- run: [fauxlet-dra-driver, --kubelet-root, $ROOT, --cdi-dir, $ROOT/cdi, --kubeconfig, $KUBECONFIG, --node-name, $NODE, --name, builtin.example.com, --count, "1"]
- observe: {slices: {has: {count: 1}}}
- claim: {name: gpu, requests: {one: builtin}}
- pod:
    name: a
    scheduled: true
    resourceClaims: [{name: gpu, resourceClaimName: gpu}]
    containers: [{name: main, resources: {claims: [{name: gpu}]}}]
- observe: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Gone}
