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
    - NodeGetInfo
    - "NotifyRegistrationStatus false RegisterPlugin error -- plugin registration failed with err: error updating Node object with CSI driver node info: error updating node: timed out waiting for the condition; caused by: detected topology value collision: driver reported \"example.com/zone\":\"b\" but existing label is \"example.com/zone\":\"a\""
  volumes:
    annotations: {}
    attached: null
    inUse: null
    labels:
      example.com/zone: a
