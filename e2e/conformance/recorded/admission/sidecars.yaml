# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/init-after:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 9000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 9000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/init-before:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 7000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 7000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
  pod/with-main:
    events:
    - "Warning OutOfcpu | Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
    status:
      message: "Pod was rejected: Node didn't have enough resource: cpu, requested: 5000, used: 0, capacity: 4000"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfcpu
      startTime: <time>
