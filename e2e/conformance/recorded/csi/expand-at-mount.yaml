# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Warning FailedMount | MountVolume.Setup failed while expanding volume for volume \"<namespace>-v\" : Expander.NodeExpand failed to expand the volume : rpc error: code = Internal desc = no luck"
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
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal FileSystemResizeSuccessful | MountVolume.NodeExpandVolume succeeded for volume "<namespace>-v" <node>
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedMount | MountVolume.Setup failed while expanding volume for volume \"<namespace>-v\" : Expander.NodeExpand failed to expand the volume : rpc error: code = Internal desc = no luck"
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
  retried/csi:
    calls:
    - NodeStageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/85dae84007e85bfa6fbba02b667e442fff4077b8bb2b561ff61625afbecdbdf3/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/85dae84007e85bfa6fbba02b667e442fff4077b8bb2b561ff61625afbecdbdf3/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeExpandVolume [capacityRange:[requiredBytes:2147483648] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/85dae84007e85bfa6fbba02b667e442fff4077b8bb2b561ff61625afbecdbdf3/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v volumePath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount]
  size/v:
    status:
      accessModes:
      - ReadWriteOnce
      capacity:
        storage: 2Gi
      phase: Bound
