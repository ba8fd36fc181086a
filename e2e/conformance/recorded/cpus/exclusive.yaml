# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- podresources/allocatable:
    cpuIds:
    - 1
    devices: []
    memory: []
  podresources/list:
    podResources:
    - containers:
      - cpuIds:
        - 1
        devices: []
        dynamicResources: []
        memory: []
        name: main
      - cpuIds: []
        devices: []
        dynamicResources: []
        memory: []
        name: part
      cpuIds: []
      memory: []
      name: whole
      namespace: <namespace>
    - containers:
      - cpuIds: []
        devices: []
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: plain
      namespace: <namespace>
