# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- slices:
    count: 2
    drivers:
    - gpu.example.com
    - nic.example.com
- slices:
    count: 1
    drivers:
    - nic.example.com
