# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/unready:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{side} | Created container: side"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{side} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{side} | Started container side
    - "Warning Unhealthy spec.initContainers{side} | Readiness probe failed: <output>"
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
        message: "containers with unready status: [side]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [side]"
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
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      initContainerStatuses:
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: side
        ready: false
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
  pod/unstarted:
    events:
    - "Normal Created spec.initContainers{side} | Created container: side"
    - Normal Pulled spec.initContainers{side} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.initContainers{side} | Started container side
    - "Warning Unhealthy spec.initContainers{side} | Startup probe failed: <output>"
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with incomplete status: [side]"
        observedGeneration: 1
        reason: ContainersNotInitialized
        status: "False"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [side main]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [side main]"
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
            reason: PodInitializing
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      initContainerStatuses:
      - containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: side
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          running:
            startedAt: <time>
      observedGeneration: 1
      phase: Pending
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
