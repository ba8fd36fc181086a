# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    deletionGracePeriodSeconds: 0
    events:
    - "Warning FailedPrepareDynamicResources | Failed to prepare dynamic resources: prepare dynamic resources: NodePrepareResources failed for ResourceClaim gpu: the device is on fire"
    finalizers:
    - example.com/keep
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "False"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
        observedGeneration: 2
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
        observedGeneration: 2
        reason: ContainersNotReady
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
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
          terminated:
            exitCode: 137
            finishedAt: null
            message: The container could not be located when the pod was terminated
            reason: ContainerStatusUnknown
            startedAt: null
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 2
      phase: Failed
      qosClass: BestEffort
      startTime: <time>
  retried/gpu:
    calls:
    - NodePrepareResources v1 [<namespace>/gpu]
    - NodeUnprepareResources v1 [<namespace>/gpu]
