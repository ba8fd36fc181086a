# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- events/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedMount | MountVolume.MountDevice failed for volume \"<namespace>-v\" : kubernetes.io/csi: attacher.MountDevice failed to create newCsiDriverClient: driver name <namespace>.example.com not found in the list of registered CSI drivers"
  status/a:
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
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
        volumeMounts:
        - mountPath: /v
          name: v
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Running
      qosClass: BestEffort
      startTime: <time>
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
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/68c30ff03d12d09b60dbe6d38019dc44d03be695e9ae0d390e6e2381333a5253/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/68c30ff03d12d09b60dbe6d38019dc44d03be695e9ae0d390e6e2381333a5253/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/68c30ff03d12d09b60dbe6d38019dc44d03be695e9ae0d390e6e2381333a5253/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/68c30ff03d12d09b60dbe6d38019dc44d03be695e9ae0d390e6e2381333a5253/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  status/a:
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
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState:
          terminated:
            containerID: <container 1>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
        name: main
        ready: true
        resources: {}
        restartCount: 1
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
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached:
    - devicePath: ""
      name: kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    inUse:
    - kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    labels: {}
