# https://github.com/kubernetes/kubernetes/issues/135669
# https://github.com/kubernetes/kubernetes/pull/135725
#
# A node moves from a device plugin to a DRA driver, and the plugin's resource stays behind at 0.
# Kubelet 1.34 then rejects a pod whose GPU a claim backs. 1.35 admits it, but also one that no
# claim backs. 1.36 tells them apart.
name: extended resources that are absent, zero or backed by DRA
fleet:
  controlPlane:
    featureGates: {DRAExtendedResource: true}
  pools:
  - name: gpu
    kubelet: {timeScale: 100}
    devicePlugins: [{resource: example.com/gpu, count: 1}]
    draDrivers: [{name: gpu.example.com, count: 1, extendedResource: example.com/gpu}]
steps:
- fault: {kind: plugin-crash, nodes: [gpu-0], resource: example.com/gpu}
- wait: {get: node/gpu-0, path: .status.capacity.example\.com/gpu, equals: 0}

- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: absent}
    spec:
      nodeName: gpu-0
      containers: [{name: main, image: app, resources: {limits: {example.com/unheard-of: 1}}}]
- name: an absent resource is ignored
  wait: {get: pod/absent, path: .status.phase, equals: Running}

# This pod goes around the scheduler, so it gets no claim.
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: unbacked}
    spec:
      nodeName: gpu-0
      containers: &gpu [{name: main, image: app, resources: {limits: {example.com/gpu: 1}}}]
- wait: {get: pod/unbacked, path: .status.phase, notEquals: Pending}
- name: zero without a claim is rejected
  hold: {get: pod/unbacked, path: .status.reason, equals: OutOfexample.com/gpu, for: 1s}

- apply: {apiVersion: v1, kind: Pod, metadata: {name: backed}, spec: {containers: *gpu}}
- wait: {get: resourceclaims, count: 1}
- wait: {get: pod/backed, path: .status.phase, notEquals: Pending}
- name: zero with a claim is admitted
  hold: {get: pod/backed, path: .status.phase, equals: Running, for: 1s}
- wait: {calls: NodePrepareResources, node: gpu-0, equals: 1}
cases:
- {name: kubelet 1.34, kubelet: {version: "1.34"}, failsAt: zero with a claim is admitted}
- {name: kubelet 1.35, kubelet: {version: "1.35"}, failsAt: zero without a claim is rejected}
- {name: kubelet 1.36, kubelet: {version: "1.36"}}
