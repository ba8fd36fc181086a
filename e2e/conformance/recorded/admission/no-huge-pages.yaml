# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/none:
    events:
    - "Warning OutOfhugepages-1Gi | Node didn't have enough resource: hugepages-1Gi, requested: 1073741824, used: 0, capacity: 0"
    status:
      message: "Pod was rejected: Node didn't have enough resource: hugepages-1Gi, requested: 1073741824, used: 0, capacity: 0"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfhugepages-1Gi
      startTime: <time>
  pod/unknown:
    events:
    - "Warning OutOfhugepages-32Mi | Node didn't have enough resource: hugepages-32Mi, requested: 33554432, used: 0, capacity: 0"
    status:
      message: "Pod was rejected: Node didn't have enough resource: hugepages-32Mi, requested: 33554432, used: 0, capacity: 0"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfhugepages-32Mi
      startTime: <time>
