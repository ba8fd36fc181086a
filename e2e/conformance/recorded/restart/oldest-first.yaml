# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/junior:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning OutOfexample.com/foo | Node didn't have enough resource: example.com/foo, requested: 1, used: 1, capacity: 1"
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
      - allocatedResources:
          example.com/foo: "1"
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources:
          limits:
            example.com/foo: "1"
          requests:
            example.com/foo: "1"
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 137
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      message: "Pod was rejected: Node didn't have enough resource: example.com/foo, requested: 1, used: 1, capacity: 1"
      observedGeneration: 1
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      reason: OutOfexample.com/foo
      startTime: <time>
  pod/older:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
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
          example.com/foo: "1"
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            example.com/foo: "1"
          requests:
            example.com/foo: "1"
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
      example.com/foo: "1"
    capacity:
      example.com/foo: "1"
