# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/b:
    events:
    - Warning TopologyAffinityError | Resources cannot be allocated with Topology locality
    status:
      message: "Pod was rejected: Resources cannot be allocated with Topology locality"
      observedGeneration: 1
      phase: Failed
      qosClass: Guaranteed
      reason: TopologyAffinityError
      startTime: <time>
- podresources/get/a:
    podResources:
      containers:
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
  status/a:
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
        lastState:
          terminated:
            containerID: <container 2>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
        name: main
        ready: true
        resources:
          limits:
            cpu: "1"
            memory: 64Mi
          requests:
            cpu: "1"
            memory: 64Mi
        restartCount: 1
        started: true
        state:
          running:
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Guaranteed
      startTime: <time>
