# https://github.com/kubernetes/kubernetes/issues/135669
# https://github.com/kubernetes/kubernetes/pull/135725
#
# A node moves from a device plugin to a DRA driver, and the plugin's resource stays behind at 0.
# Kubelet 1.34 then rejects a pod whose GPU a claim backs. 1.35 admits it, but also one that no
# claim backs. 1.36 tells them apart.
name: extended resources that are absent, zero or backed by DRA
# Each pod's phase and reason, and how many claims have been prepared by the end.
vars: {backed: &admitted [Running], unbacked: &rejected [Failed, OutOfexample.com/gpu], prepared: 2}
fleet:
  controlPlane:
    featureGates: {DRAExtendedResource: true}
  pools: [{name: gpu, draDrivers: [{name: gpu.example.com, count: 2, extendedResource: example.com/gpu}]}]
steps:
# A pod with a nodeName goes around the scheduler, so it gets no claim.
- apply:
  - apiVersion: v1
    kind: Pod
    metadata: {name: absent-unbacked}
    spec: &unbacked
      nodeName: gpu-0
      containers: &gpu [{name: main, image: app, resources: {limits: {example.com/gpu: 1}}}]
  - {apiVersion: v1, kind: Pod, metadata: {name: absent-backed}, spec: {containers: *gpu}}
- name: an absent resource is admitted, with a claim or without
  wait: {get: pods, path: .status.phase, equals: Running, count: 2}
- wait: {calls: NodePrepareResources, node: gpu-0, equals: 1}
- delete: {target: pods, fields: spec.nodeName=gpu-0}
- wait: {get: pods, count: 0}

# The scheduler of 1.34 makes no claim for a resource that is 0. So the pods are bound first, and
# the resource is at 0 by the time that the kubelet sees them.
- name: stop
  fault: {kind: kubelet-stop, nodes: [gpu-0]}
- apply:
  - {apiVersion: v1, kind: Pod, metadata: {name: unbacked}, spec: *unbacked}
  - {apiVersion: v1, kind: Pod, metadata: {name: backed}, spec: {containers: *gpu}}
- wait: {get: pod/backed, path: .spec.nodeName, equals: gpu-0}
- wait: {get: pod/backed, path: .status.extendedResourceClaimStatus.resourceClaimName, exists: true}
- patch:
    target: node/gpu-0
    subresource: status
    merge: {status: {capacity: &zero {example.com/gpu: "0"}, allocatable: *zero}}
- heal: stop
- wait: {get: pod/backed, path: &outcome ".status['phase','reason']", equals: "${backed}"}
- wait: {get: pod/unbacked, path: *outcome, equals: "${unbacked}"}
- wait: {calls: NodePrepareResources, node: gpu-0, equals: "${prepared}"}
- name: zero with a claim is admitted
  hold: {get: pod/backed, path: *outcome, equals: *admitted, for: 1s}
- name: zero without a claim is rejected
  hold: {get: pod/unbacked, path: *outcome, equals: *rejected, for: 1s}
cases:
- name: kubelet 1.34
  kubelet: {version: "1.34"}
  vars: {backed: *rejected, prepared: 1}
  failsAt: zero with a claim is admitted
- name: kubelet 1.35
  kubelet: {version: "1.35"}
  vars: {unbacked: *admitted}
  failsAt: zero without a claim is rejected
- {name: kubelet 1.36, kubelet: {version: "1.36"}}
