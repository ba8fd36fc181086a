# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls:
    - GetPreferredAllocation 1 of [d0 d1] including []
    - Allocate [d0]
    - GetPreferredAllocation 1 of [d1] including []
    - Allocate [d1]
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{side} | Created container: side"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{side} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{side} | Started container side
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
          example.com/gpu: "1"
        allocatedResourcesStatus:
        - name: example.com/gpu
          resources:
          - health: Healthy
            resourceID: d1
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            example.com/gpu: "1"
          requests:
            example.com/gpu: "1"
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
          example.com/gpu: "1"
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: side
        ready: true
        resources:
          limits:
            example.com/gpu: "1"
          requests:
            example.com/gpu: "1"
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
