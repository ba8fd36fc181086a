# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/498db16bc36751fb3c2cb27c767c025cb7b6a8930f31e17114437d8c801e128c/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/498db16bc36751fb3c2cb27c767c025cb7b6a8930f31e17114437d8c801e128c/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    - NodeUnstageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/498db16bc36751fb3c2cb27c767c025cb7b6a8930f31e17114437d8c801e128c/globalmount volumeId:handle-of-<namespace>-v]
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
