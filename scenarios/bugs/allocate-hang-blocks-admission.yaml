# https://github.com/kubernetes/kubernetes/issues/129249
#
# The kubelet admits one pod at a time and puts no deadline on Allocate. While a plugin hangs, no
# pod starts on that node, whether or not it wants a device.
name: a hanging Allocate holds up every later pod of its node
fleet:
  pools: [{name: gpu, count: 2, devicePlugins: [{resource: example.com/gpu, count: 1}]}]
steps:
- name: hang
  fault: {kind: plugin-delay, nodes: [gpu-0], rpc: Allocate}
- wait: {fault: hang, state: active}
- apply:
  - apiVersion: v1
    kind: Pod
    metadata: {name: device, labels: {stuck: "true"}}
    spec:
      nodeName: gpu-0
      containers: [{name: main, image: trainer, resources: {limits: {example.com/gpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: plain, labels: {stuck: "true"}}
    spec: {nodeName: gpu-0, containers: &app [{name: main, image: app}]}
  - {apiVersion: v1, kind: Pod, metadata: {name: elsewhere}, spec: {nodeName: gpu-1, containers: *app}}
- wait: {get: pod/elsewhere, path: .status.phase, equals: Running}
- name: both stay Pending
  hold: {get: pods, selector: stuck=true, path: .status.phase, equals: Pending, count: 2, for: 3s}
- heal: hang
- wait: {get: pods, selector: stuck=true, path: .status.phase, equals: Running, count: 2}
