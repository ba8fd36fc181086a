# https://github.com/kubernetes/kubernetes/issues/141274
#
# Two pods share a claim, and one ends. The claim controller takes that one out of `reservedFor` and
# puts it back, over and over. No release is known to have a fix.
name: a shared claim comes to rest when one of its pods has ended
fleet:
  pools: [{name: node, draDrivers: [{name: gpu.example.com, count: 1}]}]
invariants: {only: [writes-come-to-rest], settle: 15s}
steps:
- apply:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: shared}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
- repeat:
    times: 2
    steps:
    - apply:
        apiVersion: v1
        kind: Pod
        metadata: {name: "user-${index}"}
        spec:
          restartPolicy: Never
          resourceClaims: [{name: gpu, resourceClaimName: shared}]
          containers: [{name: main, image: app, resources: {claims: [{name: gpu}]}}]
- wait: {get: pods, path: .status.phase, equals: Running, count: 2}
- fault: {kind: container-exit, nodes: [node-0], pod: user-0, exitCode: 0}
- wait: {get: pod/user-0, path: .status.phase, equals: Succeeded}
cases:
- {name: 1.34.3, kubernetes: 1.34.3, failsAt: writes-come-to-rest}
