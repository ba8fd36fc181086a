# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- podresources/allocatable:
    cpuIds: []
    devices:
    - deviceIds:
      - d0
      resourceName: example.com/gpu
      topology: null
    - deviceIds:
      - d2
      resourceName: example.com/gpu
      topology:
        nodes:
        - id: 1
    memory: []
