# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls:
    - NodePrepareResources v1 [<namespace>/gpu]
    registration:
    - GetInfo
    - NodeWatchResources
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{bystander} | Created container: bystander"
    - Normal Pulled spec.containers{bystander} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{user} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{bystander} | Started container bystander
    - "Warning Failed spec.containers{user} | Error: failed to create containerd container: CDI device injection failed: unresolvable CDI devices gpu.example.com/device=d0"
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
        message: "containers with unready status: [user]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [user]"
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
        name: bystander
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - allocatedResourcesStatus:
        - name: claim:gpu
          resources:
          - health: Unknown
            resourceID: gpu.example.com/device=d0
        image: localhost:5000/box:1
        imageID: ""
        lastState: {}
        name: user
        ready: false
        restartCount: 0
        started: false
        state:
          waiting:
            message: "failed to create containerd container: CDI device injection failed: unresolvable CDI devices gpu.example.com/device=d0"
            reason: CreateContainerError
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
