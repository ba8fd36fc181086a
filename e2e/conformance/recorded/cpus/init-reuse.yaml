# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/sidecar:
    events:
    - "Warning UnexpectedAdmissionError | Allocate failed due to not enough cpus available to satisfy request: requested=1, available=0, which is unexpected"
    status:
      message: "Pod was rejected: Allocate failed due to not enough cpus available to satisfy request: requested=1, available=0, which is unexpected"
      observedGeneration: 1
      phase: Failed
      qosClass: Guaranteed
      reason: UnexpectedAdmissionError
      startTime: <time>
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{init} | Created container: init"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{init} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{init} | Started container init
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
      - allocatedResources:
          cpu: "1"
          memory: 64Mi
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            cpu: "1"
            memory: 64Mi
          requests:
            cpu: "1"
            memory: 64Mi
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      initContainerStatuses:
      - allocatedResources:
          cpu: "1"
          memory: 64Mi
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: init
        ready: true
        resources:
          limits:
            cpu: "1"
            memory: 64Mi
          requests:
            cpu: "1"
            memory: 64Mi
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 2>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Guaranteed
      startTime: <time>
  podresources/list:
    podResources:
    - containers:
      - cpuIds:
        - 1
        devices: []
        dynamicResources: []
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: a
      namespace: <namespace>
