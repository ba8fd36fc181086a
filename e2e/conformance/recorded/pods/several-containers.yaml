# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{ant} | Created container: ant"
    - "Normal Created spec.containers{zebra} | Created container: zebra"
    - "Normal Created spec.initContainers{first-letter} | Created container: first-letter"
    - "Normal Created spec.initContainers{second-letter} | Created container: second-letter"
    - Normal Pulled spec.containers{ant} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{zebra} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{first-letter} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{second-letter} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{ant} | Started container ant
    - Normal Started spec.containers{zebra} | Started container zebra
    - Normal Started spec.initContainers{first-letter} | Started container first-letter
    - Normal Started spec.initContainers{second-letter} | Started container second-letter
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
        name: ant
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: zebra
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
      - containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: second-letter
        ready: true
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 3>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      - containerID: <container 4>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: first-letter
        ready: true
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 4>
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
