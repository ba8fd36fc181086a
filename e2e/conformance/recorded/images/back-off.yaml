# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - Normal BackOff spec.containers{main} | Back-off pulling image "localhost:5000/absent:1"
    - Normal Pulling spec.containers{main} | Pulling image "localhost:5000/absent:1"
    - "Warning Failed spec.containers{main} | Error: ErrImagePull"
    - "Warning Failed spec.containers{main} | Error: ImagePullBackOff"
    - "Warning Failed spec.containers{main} | Failed to pull image \"localhost:5000/absent:1\": <pull error>"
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
      - image: localhost:5000/absent:1
        imageID: ""
        lastState: {}
        name: main
        ready: false
        restartCount: 0
        started: false
        state:
          waiting:
            message: "Back-off pulling image \"localhost:5000/absent:1\": ErrImagePull: <pull error>"
            reason: ImagePullBackOff
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Pending
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
