# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/b:
    events:
    - Warning TopologyAffinityError | Resources cannot be allocated with Topology locality
    status:
      message: "Pod was rejected: Resources cannot be allocated with Topology locality"
      observedGeneration: 1
      phase: Failed
      qosClass: Guaranteed
      reason: TopologyAffinityError
      startTime: <time>
  podresources/list:
    podResources:
    - containers:
      - cpuIds:
        - 1
        devices: []
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: a
      namespace: <namespace>
