# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodeStageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/de20cf789a0c073ec7d54e18457739cb2ae72f81caec212471fa9c6c53122bfb/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-w]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Warning FailedMount | MountVolume.MountDevice failed for volume \"<namespace>-v\" : fetching NodeStageSecretRef <namespace>/absent failed: kubernetes.io/csi: failed to find the secret absent in the namespace <namespace> with error: secrets \"absent\" not found"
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
  pod/b:
    events:
    - "Warning FailedMount | MountVolume.SetUp failed for volume \"<namespace>-w\" : fetching NodePublishSecretRef <namespace>/absent failed: kubernetes.io/csi: failed to find the secret absent in the namespace <namespace> with error: secrets \"absent\" not found"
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
        - mountPath: /w
          name: w
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Pending
      qosClass: BestEffort
      startTime: <time>
