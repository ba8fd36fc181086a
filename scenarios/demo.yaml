# Run it with --verbose, and the steps' names tell the story.
name: two GPU pods and a reboot
fleet:
  pools:
  - name: gpu
    count: 3
    devicePlugins: [{resource: nvidia.com/gpu, count: 4}]
    draDrivers: [{name: gpu.example.com, count: 4}]
steps:
- name: three fake nodes with eight GPUs each have joined a real control plane
  wait: {get: nodes, path: .status.allocatable.nvidia\.com/gpu, equals: 4, count: 3}
- apply:
  - apiVersion: v1
    kind: Pod
    metadata: {name: classic}
    spec:
      nodeSelector: &first {kubernetes.io/hostname: gpu-0}
      containers: [{name: main, image: trainer, resources: {limits: {nvidia.com/gpu: 1}}}]
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: claimant}
    spec:
      nodeSelector: *first
      resourceClaims: [{name: gpu, resourceClaimName: gpu}]
      containers: [{name: main, image: trainer, resources: {claims: [{name: gpu}]}}]
- name: two pods run on gpu-0, one with a GPU from a device plugin and one from a DRA driver
  wait: {get: pods, path: .status.phase, equals: Running, count: 2}
- name: gpu-0 loses power
  fault: {kind: reboot, nodes: [gpu-0], for: 2s}
- name: gpu-0 is back, with a new boot ID
  wait: {events: node/gpu-0, reason: Rebooted, exists: true}
- name: the kubelet asked the DRA driver, over gRPC, to prepare the claim again
  wait: {calls: NodePrepareResources, node: gpu-0, equals: 2}
- name: the DRA pod runs again, after one restart
  wait: {get: pod/claimant, path: ".status.containerStatuses[0]['ready','restartCount']", equals: [true, 1]}
- name: the other pod failed for good, because its device plugin came back too late, as on real nodes
  wait: {get: pod/classic, path: .status.reason, equals: UnexpectedAdmissionError}
