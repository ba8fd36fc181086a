# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.initContainers{done} | Created container: done"
    - "Normal Created spec.initContainers{slow} | Created container: slow"
    - Normal Pulled spec.initContainers{done} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{slow} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.initContainers{done} | Started container done
    - Normal Started spec.initContainers{slow} | Started container slow
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with incomplete status: [slow later]"
        observedGeneration: 1
        reason: ContainersNotInitialized
        status: "False"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [main]"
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
      - image: localhost:5000/box:1
        imageID: ""
        lastState: {}
        name: main
        ready: false
        restartCount: 0
        started: false
        state:
          waiting:
            reason: PodInitializing
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      initContainerStatuses:
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: done
        ready: true
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: slow
        ready: false
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - image: localhost:5000/box:1
        imageID: ""
        lastState: {}
        name: later
        ready: false
        restartCount: 0
        started: false
        state:
          waiting:
            reason: PodInitializing
      observedGeneration: 1
      phase: Pending
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
