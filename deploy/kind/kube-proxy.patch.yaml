# It tolerates every taint, so it would put a pod on each fake node.
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: fauxlet.dev/fleet, operator: DoesNotExist}
              - {key: kwok.x-k8s.io/node, operator: DoesNotExist}
