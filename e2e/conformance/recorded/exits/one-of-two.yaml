# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{fails} | Created container: fails"
    - "Normal Created spec.containers{stays} | Created container: stays"
    - Normal Pulled spec.containers{fails} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{stays} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{fails} | Started container fails
    - Normal Started spec.containers{stays} | Started container stays
    finalizers:
    - example.com/keep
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
        message: "containers with unready status: [fails]"
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "containers with unready status: [fails]"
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
      - containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: fails
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 1
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: stays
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
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
- pod/a:
    deletionGracePeriodSeconds: 0
    events:
    - "Normal Created spec.containers{fails} | Created container: fails"
    - "Normal Created spec.containers{stays} | Created container: stays"
    - Normal Killing spec.containers{stays} | Stopping container stays
    - Normal Pulled spec.containers{fails} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{stays} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{fails} | Started container fails
    - Normal Started spec.containers{stays} | Started container stays
    finalizers:
    - example.com/keep
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "False"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        reason: PodFailed
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        reason: PodFailed
        status: "False"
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
        name: fails
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 1>
            exitCode: 1
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: stays
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 2>
            exitCode: 0
            finishedAt: <time>
            reason: Completed
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 2
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
