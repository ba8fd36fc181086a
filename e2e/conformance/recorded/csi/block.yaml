# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Warning FailedMapVolume | MapVolume.MapPodDevice failed for volume \"<namespace>-v\" : rpc error: code = Unavailable desc = no luck"
    - "Warning FailedMapVolume | MapVolume.SetUpDevice failed for volume \"<namespace>-v\" : rpc error: code = Internal desc = no luck"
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
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Pending
      qosClass: BestEffort
      startTime: <time>
  retried/csi:
    calls:
    - NodeStageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/volumeDevices/staging/<namespace>-v volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] block:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/volumeDevices/staging/<namespace>-v targetPath:<root>/plugins/kubernetes.io/csi/volumeDevices/publish/<namespace>-v/<uid> volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] block:[]] volumeId:handle-of-<namespace>-v]
