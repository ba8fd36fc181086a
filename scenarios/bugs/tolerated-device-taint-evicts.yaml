# https://github.com/kubernetes/kubernetes/issues/134434
#
# The scheduler of 1.34.3 does not copy a claim's tolerations into its allocation, which is where the
# eviction controller looks for them. PR 134479 mends that.
name: a pod that tolerates its device's taint is not evicted
fleet:
  pools:
  - name: node
    draDrivers: [{name: gpu.example.com, devices: [{name: gpu, count: 1, taints: [{key: example.com/worn, effect: NoExecute}]}]}]
invariants: [evictions-have-a-cause]
steps:
- apply:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu}
    spec:
      devices:
        requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com
            tolerations: [{key: example.com/worn, operator: Exists, effect: NoExecute}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: tolerant}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: gpu}]
      containers: [{name: main, image: app, resources: {claims: [{name: gpu}]}}]
- wait: {events: pod/tolerant, reason: Scheduled, exists: true}
# The eviction, if there is one, may come after the cluster has seemed at rest.
- run: kubectl wait --for=delete pod/tolerant --timeout=30s || true
cases:
- {name: 1.34.3, kubernetes: 1.34.3, failsAt: evictions-have-a-cause}
