# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.containers{other} | Created container: other"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Killing spec.containers{other} | Stopping container other
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{other} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.containers{other} | Started container other
    - "Warning Evicted | Container main exceeded its local ephemeral storage limit \"1Mi\". "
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
      - image: localhost:5000/box:1
        imageID: ""
        lastState:
          terminated:
            exitCode: 137
            finishedAt: null
            message: The container could not be located when the pod was deleted.  The container used to be Running
            reason: ContainerStatusUnknown
            startedAt: null
        name: main
        ready: false
        restartCount: 1
        started: false
        state:
          terminated:
            exitCode: 137
            finishedAt: null
            message: The container could not be located when the pod was terminated
            reason: ContainerStatusUnknown
            startedAt: null
      - image: localhost:5000/box:1
        imageID: ""
        lastState:
          terminated:
            exitCode: 137
            finishedAt: null
            message: The container could not be located when the pod was deleted.  The container used to be Running
            reason: ContainerStatusUnknown
            startedAt: null
        name: other
        ready: false
        restartCount: 1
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
      message: "Container main exceeded its local ephemeral storage limit \"1Mi\". "
      observedGeneration: 1
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      reason: Evicted
      startTime: <time>
