# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Warning BackOff spec.containers{main} | Back-off restarting failed container main in pod a_<namespace>(<uid>)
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
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState:
          terminated:
            containerID: <container 1>
            exitCode: 1
            finishedAt: <time>
            reason: Error
            startedAt: <time>
        name: main
        ready: false
        resources: {}
        restartCount: 2
        started: false
        state:
          waiting:
            message: back-off 20s restarting failed container=main pod=a_<namespace>(<uid>)
            reason: CrashLoopBackOff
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
