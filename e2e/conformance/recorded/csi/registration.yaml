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
      drivers:
      - allocatable:
          count: 3
        name: <namespace>.example.com
        nodeID: machine-1
        topologyKeys:
        - example.com/rack
        - example.com/zone
  plugin/csi:
    calls: []
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels:
      example.com/rack: r1
      example.com/zone: a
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
  volumes:
    annotations: {}
    attached: null
    inUse: null
    labels:
      example.com/rack: r1
      example.com/zone: a
