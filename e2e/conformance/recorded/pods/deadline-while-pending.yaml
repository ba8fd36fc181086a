# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - Normal DeadlineExceeded | Pod was active on the node longer than the specified deadline
    - Warning ErrImageNeverPull spec.containers{main} | Container image "localhost:5000/absent:1" is not present with pull policy of Never
    - "Warning Failed spec.containers{main} | Error: ErrImageNeverPull"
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
        observedGeneration: 1
        reason: PodFailed
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodFailed
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - image: localhost:5000/absent:1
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
      message: Pod was active on the node longer than the specified deadline
      observedGeneration: 1
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      reason: DeadlineExceeded
      startTime: <time>
