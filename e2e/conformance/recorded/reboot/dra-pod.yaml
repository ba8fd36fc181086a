# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal SandboxChanged | Pod sandbox changed, it will be killed and re-created.
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedPrepareDynamicResources | Failed to prepare dynamic resources: prepare dynamic resources: DRA driver gpu.example.com is not registered"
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
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources:
          claims:
          - name: gpu
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Running
      qosClass: BestEffort
      startTime: <time>
  slices:
    count: 0
    drivers: []
- plugin/gpu:
    calls:
    - NodePrepareResources v1 [<namespace>/gpu]
    - NodePrepareResources v1 [<namespace>/gpu]
    registration:
    - GetInfo
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal SandboxChanged | Pod sandbox changed, it will be killed and re-created.
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedPrepareDynamicResources | Failed to prepare dynamic resources: prepare dynamic resources: DRA driver gpu.example.com is not registered"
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
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState:
          terminated:
            containerID: <container 1>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
        name: main
        ready: true
        resources:
          claims:
          - name: gpu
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
      qosClass: BestEffort
      startTime: <time>
  podresources/list:
    podResources:
    - containers:
      - cpuIds: []
        devices: []
        dynamicResources:
        - claimName: gpu
          claimNamespace: <namespace>
          claimResources:
          - cdiDevices:
            - name: gpu.example.com/device=d0
            deviceName: d0
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
          - cdiDevices:
            - name: gpu.example.com/device=d0
            - name: gpu.example.com/device=d0
            deviceName: d0
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
        memory: []
        name: main
      cpuIds: []
      memory: []
      name: a
      namespace: <namespace>
