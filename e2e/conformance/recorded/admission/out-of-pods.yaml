# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/c:
    events:
    - "Warning OutOfpods | Node didn't have enough resource: pods, requested: 1, used: 2, capacity: 2"
    status:
      message: "Pod was rejected: Node didn't have enough resource: pods, requested: 1, used: 2, capacity: 2"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfpods
      startTime: <time>
