# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- resources:
    allocatable:
      example.com/foo: "0"
    capacity:
      example.com/foo: "0"
- pod/a:
    events:
    - "Warning OutOfexample.com/foo | Node didn't have enough resource: example.com/foo, requested: 1, used: 0, capacity: 0"
    status:
      message: "Pod was rejected: Node didn't have enough resource: example.com/foo, requested: 1, used: 0, capacity: 0"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: OutOfexample.com/foo
      startTime: <time>
