# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.ephemeralContainers{fails} | Created container: fails"
    - "Normal Created spec.ephemeralContainers{stays} | Created container: stays"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.ephemeralContainers{fails} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.ephemeralContainers{stays} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.ephemeralContainers{fails} | Started container fails
    - Normal Started spec.ephemeralContainers{stays} | Started container stays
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
      ephemeralContainerStatuses:
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: fails
        ready: false
        resources: {}
        restartCount: 0
        state:
          terminated:
            containerID: <container 2>
            exitCode: 1
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      - containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: stays
        ready: false
        resources: {}
        restartCount: 0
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
      qosClass: BestEffort
      startTime: <time>
