# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls: []
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  resources:
    allocatable:
      example.com/gpu: "3"
    capacity:
      example.com/gpu: "3"
- plugin/gpu:
    calls:
    - GetPreferredAllocation 1 of [d0 d1 d2] including []
    - Allocate [d2]
    - GetPreferredAllocation 2 of [d0 d1] including []
    - Allocate [d0 d1]
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/a:
    events:
    - "Normal Created spec.containers{none} | Created container: none"
    - "Normal Created spec.containers{one} | Created container: one"
    - "Normal Created spec.containers{two} | Created container: two"
    - Normal Pulled spec.containers{none} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{one} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{two} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{none} | Started container none
    - Normal Started spec.containers{one} | Started container one
    - Normal Started spec.containers{two} | Started container two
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
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: none
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - allocatedResources:
          example.com/gpu: "1"
        allocatedResourcesStatus:
        - name: example.com/gpu
          resources:
          - health: Healthy
            resourceID: d2
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: one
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
      - allocatedResources:
          example.com/gpu: "2"
        allocatedResourcesStatus:
        - name: example.com/gpu
          resources:
          - health: Healthy
            resourceID: d0
          - health: Healthy
            resourceID: d1
        containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: two
        ready: true
        resources:
          limits:
            example.com/gpu: "2"
          requests:
            example.com/gpu: "2"
        restartCount: 0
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
  resources:
    allocatable:
      example.com/gpu: "3"
    capacity:
      example.com/gpu: "3"
