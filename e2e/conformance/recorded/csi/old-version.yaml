# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- csinode:
    metadata:
      annotations:
        storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
      name: <node>
      ownerReferences:
      - apiVersion: v1
        kind: Node
        name: <node>
        uid: <uid>
    spec:
      drivers: null
  plugin/csi:
    calls: []
    registration:
    - GetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin validation failed with err: validation failed for CSI Driver <namespace>.example.com at endpoint <root>/plugins/csi.sock: kubernetes.io/csi: ValidatePlugin for CSI driver \"<namespace>.example.com\" failed. None of the versions specified [\"0.3.0\"] are supported. err=highest supported version reported is 0.3.0, must be v1.x"
  volumes:
    annotations: {}
    attached: null
    inUse: null
    labels: {}
