# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Container main resize requires restart
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - "Normal ResizeCompleted | Pod resize completed: {\"containers\":[{\"name\":\"main\",\"resources\":{\"limits\":{\"memory\":\"128Mi\"},\"requests\":{\"memory\":\"64Mi\"}}}]}"
    - Normal Started spec.containers{main} | Started container main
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
      - allocatedResources:
          memory: 64Mi
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState:
          terminated:
            containerID: <container 2>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
        name: main
        ready: true
        resources:
          limits:
            memory: 128Mi
          requests:
            memory: 64Mi
        restartCount: 1
        started: true
        state:
          running:
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 2
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Burstable
      startTime: <time>
