# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-many/mount volumeCapability:[accessMode:[mode:MULTI_NODE_MULTI_WRITER] mount:[]] volumeId:handle-of-<namespace>-many]
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-read/mount volumeCapability:[accessMode:[mode:MULTI_NODE_READER_ONLY] mount:[]] volumeId:handle-of-<namespace>-read]
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-one/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-one]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
