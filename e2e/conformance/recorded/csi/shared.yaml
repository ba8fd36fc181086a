# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    gone: true
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached:
    - devicePath: ""
      name: kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    inUse:
    - kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    labels: {}
- plugin/csi:
    calls:
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    - NodeUnstageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/afc6ca3270ade41d873ab8c5a85624e8b0f02d4e1c2cfa490dd1d0397061f5b7/globalmount volumeId:handle-of-<namespace>-v]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels: {}
