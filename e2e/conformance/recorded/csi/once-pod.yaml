# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/b:
    events:
    - "Warning FailedMount | MountVolume.SetUp failed for volume \"<namespace>-v\" : volume uses the ReadWriteOncePod access mode and is already in use by another pod"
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
- plugin/csi:
    calls:
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_SINGLE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_SINGLE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  pod/b:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedMount | MountVolume.SetUp failed for volume \"<namespace>-v\" : volume uses the ReadWriteOncePod access mode and is already in use by another pod"
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
        volumeMounts:
        - mountPath: /v
          name: v
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
