# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/bare:
    calls: []
    registration:
    - "Register refused: Unknown: the ResourceName \"gpu\" is invalid"
  plugin/mute:
    calls: []
    registration:
    - GetDevicePluginOptions
    - "Register refused: Unknown: failed to get device plugin options: rpc error: code = Internal desc = the device is on fire"
  plugin/native:
    calls: []
    registration:
    - "Register refused: Unknown: the ResourceName \"kubernetes.io/gpu\" is invalid"
  plugin/old:
    calls: []
    registration:
    - "Register refused: Unknown: requested API version \"v1alpha\" is not supported by kubelet. Supported version is [\"v1beta1\"]"
  plugin/quota:
    calls: []
    registration:
    - "Register refused: Unknown: the ResourceName \"requests.example.com/gpu\" is invalid"
  resources:
    allocatable: {}
    capacity: {}
