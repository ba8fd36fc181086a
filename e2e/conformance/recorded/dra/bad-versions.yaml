# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/none:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin validation failed with err: invalid supported gRPC versions of DRA driver plugin none.example.com at endpoint <root>/plugins/none/dra.sock: empty list of supported gRPC services (aka supported versions)"
  plugin/old:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin validation failed with err: invalid supported gRPC versions of DRA driver plugin old.example.com at endpoint <root>/plugins/old/dra.sock: none of services supported by the plugin ([\"v1alpha3.NodeService\"]) are supported by the kubelet ([\"v1.DRAPlugin\" \"v1beta1.DRAPlugin\"])"
