# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    deletionGracePeriodSeconds: 0
    events:
    - Warning ErrImageNeverPull spec.containers{main} | Container image "localhost:5000/absent:1" is not present with pull policy of Never
    - "Warning Failed spec.containers{main} | Error: ErrImageNeverPull"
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
      observedGeneration: 2
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
