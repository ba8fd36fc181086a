# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/csi:
    calls:
    - NodeStageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/5a9cb6b54ea56d52a69891af8c21afb73d3841611bbabb5d7c61312d81e6e041/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:scratch]
    - NodePublishVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/5a9cb6b54ea56d52a69891af8c21afb73d3841611bbabb5d7c61312d81e6e041/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:scratch]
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
  pod/b:
    events:
    - "Warning FailedMount | Unable to attach or mount volumes: unmounted volumes=[v], unattached volumes=[], failed to process volumes=[v]: PVC <namespace>/b-v was not created for pod <namespace>/b (pod is not owner)"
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
