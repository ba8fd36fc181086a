# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/cpu-or-memory:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/memory-or-storage:
    events:
    - "Warning OutOfmemory | Node didn't have enough resource: memory, requested: 1099511627776, used: 0, capacity: 68614619136"
    status:
      message: "Pod was rejected: Node didn't have enough resource: memory, requested: 1099511627776, used: 0, capacity: 68614619136"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfmemory
      startTime: <time>
  pod/storage-or-pages:
    events:
    - "Warning OutOfephemeral-storage | Node didn't have enough resource: ephemeral-storage, requested: 1099511627776, used: 0, capacity: 10737418240"
    status:
      message: "Pod was rejected: Node didn't have enough resource: ephemeral-storage, requested: 1099511627776, used: 0, capacity: 10737418240"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfephemeral-storage
      startTime: <time>
