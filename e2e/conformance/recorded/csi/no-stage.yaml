# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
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
