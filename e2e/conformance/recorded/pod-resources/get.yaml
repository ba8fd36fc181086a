# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- podresources/get/absent:
    error: "Unknown: pod absent in namespace <namespace> not found"
  podresources/get/finished:
    podResources:
      containers:
      - cpuIds: []
        devices: []
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: finished
      namespace: <namespace>
  podresources/get/holder:
    podResources:
      containers:
      - cpuIds: []
        devices:
        - deviceIds:
          - d0
          resourceName: example.com/gpu
          topology: null
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: holder
      namespace: <namespace>
