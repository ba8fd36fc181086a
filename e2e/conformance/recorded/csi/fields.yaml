# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodeStageVolume [secrets:[key:one] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/ff20293198ba167d59ba52cc07da0807b98f17af0527936c991f054b3de76ef9/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_MULTI_WRITER] mount:[fsType:xfs mountFlags:[noatime] volumeMountGroup:2000]] volumeContext:[tier:fast] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [readonly:true secrets:[key:two] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/ff20293198ba167d59ba52cc07da0807b98f17af0527936c991f054b3de76ef9/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_MULTI_WRITER] mount:[fsType:xfs mountFlags:[noatime] volumeMountGroup:2000]] volumeContext:[csi.storage.k8s.io/ephemeral:false csi.storage.k8s.io/pod.name:a csi.storage.k8s.io/pod.namespace:<namespace> csi.storage.k8s.io/pod.uid:<uid> csi.storage.k8s.io/serviceAccount.name:default tier:fast] volumeId:handle-of-<namespace>-v]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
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
