# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/choosy:
    calls:
    - GetPreferredAllocation 1 of [d0 d1] including []
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  plugin/failing:
    calls:
    - Allocate [d0]
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/choosy:
    events:
    - "Warning UnexpectedAdmissionError | Allocate failed due to device plugin GetPreferredAllocation rpc failed with err: rpc error: code = Internal desc = the device is on fire, which is unexpected"
    status:
      message: "Pod was rejected: Allocate failed due to device plugin GetPreferredAllocation rpc failed with err: rpc error: code = Internal desc = the device is on fire, which is unexpected"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: UnexpectedAdmissionError
      startTime: <time>
  pod/empty:
    events:
    - Warning UnexpectedAdmissionError | Allocate failed due to no containers return in allocation response , which is unexpected
    status:
      message: "Pod was rejected: Allocate failed due to no containers return in allocation response , which is unexpected"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: UnexpectedAdmissionError
      startTime: <time>
  pod/failing:
    events:
    - "Warning UnexpectedAdmissionError | Allocate failed due to rpc error: code = Internal desc = the device is on fire, which is unexpected"
    status:
      message: "Pod was rejected: Allocate failed due to rpc error: code = Internal desc = the device is on fire, which is unexpected"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: UnexpectedAdmissionError
      startTime: <time>
