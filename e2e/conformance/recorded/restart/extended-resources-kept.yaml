# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- resources:
    allocatable:
      example.com/foo: "2"
    capacity:
      example.com/foo: "2"
