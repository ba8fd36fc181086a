# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Warning FailedMount | MountVolume.SetUp failed for volume \"<namespace>-v\" : rpc error: code = Internal desc = no luck"
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "False"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - image: localhost:5000/box:1
        imageID: ""
        lastState: {}
        name: main
        ready: false
        restartCount: 0
        started: false
        state:
          waiting:
            reason: ContainerCreating
        volumeMounts:
        - mountPath: /v
          name: v
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Pending
      qosClass: BestEffort
      startTime: <time>
- pod/a:
    events:
    - "Warning FailedMount | MountVolume.SetUp failed for volume \"<namespace>-v\" : rpc error: code = Internal desc = no luck"
    gone: true
  retried/csi:
    calls:
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/b68875bc0773055ba43b8b8e78b2b9d0c373facc8ab16544625fbdd59eae4e47/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/b68875bc0773055ba43b8b8e78b2b9d0c373facc8ab16544625fbdd59eae4e47/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnstageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/b68875bc0773055ba43b8b8e78b2b9d0c373facc8ab16544625fbdd59eae4e47/globalmount volumeId:handle-of-<namespace>-v]
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels: {}
