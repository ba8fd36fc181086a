# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- events/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal SandboxChanged | Pod sandbox changed, it will be killed and re-created.
    - Normal Started spec.containers{main} | Started container main
    - Warning BackOff spec.containers{main} | Back-off restarting failed container main in pod a_<namespace>(<uid>)
    - "Warning Failed spec.containers{main} | Error: failed to create containerd container: CDI device injection failed: unresolvable CDI devices gpu.example.com/device=d0, gpu.example.com/device=d0"
    - "Warning FailedPrepareDynamicResources | Failed to prepare dynamic resources: prepare dynamic resources: DRA driver gpu.example.com is not registered"
  plugin/gpu:
    calls:
    - NodePrepareResources v1 [<namespace>/gpu]
    - NodePrepareResources v1 [<namespace>/gpu]
    registration:
    - GetInfo
    - NotifyRegistrationStatus true
