# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls: []
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/a:
    events:
    - Warning TopologyAffinityError | Resources cannot be allocated with Topology locality
    status:
      message: "Pod was rejected: Resources cannot be allocated with Topology locality"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: TopologyAffinityError
      startTime: <time>
