# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/cpu:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 4001, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 4001, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/memory:
    events:
    - "Warning OutOfmemory | Node didn't have enough resource: memory, requested: 1650396441666, used: 0, capacity: 68614619136"
    status:
      message: "Pod was rejected: Node didn't have enough resource: memory, requested: 1650396441666, used: 0, capacity: 68614619136"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfmemory
      startTime: <time>
  pod/vast:
    events:
    - "Warning OutOfmemory | Node didn't have enough resource: memory, requested: 9007199254740993, used: 0, capacity: 68614619136"
    status:
      message: "Pod was rejected: Node didn't have enough resource: memory, requested: 9007199254740993, used: 0, capacity: 68614619136"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfmemory
      startTime: <time>
