# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/b:
    events:
    - "Warning OutOfmemory | Node didn't have enough resource: memory, requested: 4294967296, used: 64424509440, capacity: 68614619136"
    status:
      message: "Pod was rejected: Node didn't have enough resource: memory, requested: 4294967296, used: 64424509440, capacity: 68614619136"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfmemory
      startTime: <time>
