# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/finished:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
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
        reason: PodCompleted
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodCompleted
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodCompleted
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          cpu: 100m
          memory: 64Mi
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources:
          limits:
            memory: 64Mi
          requests:
            cpu: 100m
            memory: 64Mi
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 1
      phase: Succeeded
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Burstable
      startTime: <time>
  pod/guaranteed:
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
          cpu: 250m
          memory: 64Mi
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            cpu: 250m
            memory: 64Mi
          requests:
            cpu: 250m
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
          cpu: 500m
          memory: 64Mi
        containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: init
        ready: true
        resources:
          limits:
            cpu: 500m
            memory: 64Mi
          requests:
            cpu: 500m
            memory: 64Mi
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
      qosClass: Guaranteed
      startTime: <time>
