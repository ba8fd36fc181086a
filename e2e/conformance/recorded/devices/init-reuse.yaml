# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls:
    - GetPreferredAllocation 1 of [d0 d1 d2 d3] including []
    - Allocate [d3]
    - Allocate [d3]
    - GetPreferredAllocation 3 of [d0 d1 d2 d3] including [d3]
    - Allocate [d1 d2 d3]
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{first} | Created container: first"
    - "Normal Created spec.initContainers{second} | Created container: second"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{first} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{second} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{first} | Started container first
    - Normal Started spec.initContainers{second} | Started container second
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
          example.com/gpu: "3"
        allocatedResourcesStatus:
        - name: example.com/gpu
          resources:
          - health: Healthy
            resourceID: d1
          - health: Healthy
            resourceID: d2
          - health: Healthy
            resourceID: d3
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            example.com/gpu: "3"
          requests:
            example.com/gpu: "3"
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
        name: first
        ready: true
        resources:
          limits:
            example.com/gpu: "1"
          requests:
            example.com/gpu: "1"
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 2>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      - allocatedResources:
          example.com/gpu: "1"
        containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: second
        ready: true
        resources:
          limits:
            example.com/gpu: "1"
          requests:
            example.com/gpu: "1"
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 3>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
