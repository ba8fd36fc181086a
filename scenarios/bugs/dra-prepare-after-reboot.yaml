# https://github.com/kubernetes/kubernetes/pull/120550
# https://github.com/kubernetes/kubernetes/pull/121748
#
# A reboot wipes the CDI specs that a DRA driver wrote, but not the kubelet's checkpoint. Up to
# 1.28.4 the kubelet took a claim in its checkpoint as prepared, so the container never came back.
name: a DRA claim is prepared again after a reboot
fleet:
  pools:
  - name: gpu
    kubelet: {timeScale: 20}
    draDrivers: [{name: gpu.example.com, count: 1}]
steps:
- apply:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: trainer}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: gpu}]
      containers: [{name: main, image: trainer, resources: {claims: [{name: gpu}]}}]
- wait: {get: pod/trainer, path: .status.phase, equals: Running}
- wait: {calls: NodePrepareResources, node: gpu-0, equals: 1}
- name: outage
  fault: {kind: reboot, nodes: [gpu-0]}
- wait: {fault: outage, state: recovered}
# The kubelet has tried to create the container once it runs again, or has failed to.
- wait:
    get: pod/trainer
    path: .status.containerStatuses[?(@.lastState.terminated)].state.*['startedAt','reason']
    matches: ^\d{4}-|^CreateContainerError$
- name: prepared again
  wait: {calls: NodePrepareResources, node: gpu-0, equals: 2, within: 2s}
- wait: {get: pod/trainer, path: ".status.containerStatuses[0].restartCount", equals: 1}
- wait: {get: pod/trainer, path: ".status.containerStatuses[0].ready", equals: true}
cases:
- {name: kubelet 1.28.4, kubelet: {version: "1.28.4"}, failsAt: prepared again}
- {name: kubelet 1.28.5, kubelet: {version: "1.28.5"}}
