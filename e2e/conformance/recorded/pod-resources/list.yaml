# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- podresources/list:
    podResources:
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
    - containers:
      - cpuIds: []
        devices:
        - deviceIds:
          - d0
          resourceName: example.com/gpu
          topology:
            nodes:
            - id: 0
        dynamicResources: []
        memory: []
        name: side
      - cpuIds: []
        devices:
        - deviceIds:
          - d1
          resourceName: example.com/gpu
          topology:
            nodes:
            - id: 0
        - deviceIds:
          - d2
          resourceName: example.com/gpu
          topology:
            nodes:
            - id: 1
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: holder
      namespace: <namespace>
