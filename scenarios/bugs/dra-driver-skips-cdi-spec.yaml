# https://github.com/kubernetes/kubernetes/issues/141433
#
# A reboot wipes /var/run/cdi. A driver that answers the repeated prepare from its own checkpoint,
# without writing the CDI spec again, leaves the runtime with device names that it cannot resolve.
name: a driver that writes no CDI spec after a reboot strands its pod
fleet:
  pools:
  - name: gpu
    kubelet: {timeScale: 20}
    draDrivers: [{name: gpu.example.com, count: 1, rewriteCdi: false}]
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
- fault: {kind: reboot, nodes: [gpu-0]}
- wait: {get: pod/trainer, path: ".status.containerStatuses[0].state.waiting.reason", equals: CreateContainerError}
- wait: {events: pod/trainer, reason: Failed, path: .message, matches: unresolvable CDI devices}
- name: the kubelet retries, but does not prepare a third time
  hold: {calls: NodePrepareResources, node: gpu-0, equals: 2, for: 3s}
- wait: {get: pod/trainer, path: ".status.containerStatuses[0].ready", equals: false}
