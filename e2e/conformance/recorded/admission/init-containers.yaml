# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/init-larger:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 7000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 7000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/sum-larger:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 6000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 6000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
