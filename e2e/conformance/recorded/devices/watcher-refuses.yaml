# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/alien:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- no handler registered for plugin type: AlienPlugin at socket <root>/plugins_registry/alien.sock"
  plugin/bare:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin validation failed with err: invalid name of device plugin socket: the ResourceName \"gpu\" is invalid"
  plugin/mute:
    calls: []
    registration:
    - GetDevicePluginOptions
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin registration failed with err: failed to get device plugin options: rpc error: code = Internal desc = the device is on fire"
  plugin/old:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin validation failed with err: manager version, v1beta1, is not among plugin supported versions [v1alpha]"
