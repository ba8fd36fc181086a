# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{side} | Created container: side"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{side} | Container image "localhost:5000/box:1" already present on machine
    - "Normal ResizeCompleted | Pod resize completed: {\"initContainers\":[{\"name\":\"side\",\"resources\":{\"requests\":{\"cpu\":\"1\"}}}],\"containers\":[{\"name\":\"main\",\"resources\":{}}]}"
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{side} | Started container side
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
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
      - allocatedResources:
          cpu: "1"
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: side
        ready: true
        resources:
          requests:
            cpu: "1"
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      observedGeneration: 2
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Burstable
      startTime: <time>
- pod/b:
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
          cpu: "3"
        containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          requests:
            cpu: "3"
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
      qosClass: Burstable
      startTime: <time>
