# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels: {}
