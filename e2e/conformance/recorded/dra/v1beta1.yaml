# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls:
    - NodePrepareResources v1beta1 [<namespace>/gpu]
    - NodeUnprepareResources v1beta1 [<namespace>/gpu]
    registration:
    - GetInfo
    - NodeWatchResources
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    gone: true
