# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    deletionGracePeriodSeconds: 15
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{first} | Created container: first"
    - "Normal Created spec.initContainers{last} | Created container: last"
    - "Normal Created spec.initContainers{stubborn} | Created container: stubborn"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Killing spec.initContainers{first} | Stopping container first
    - Normal Killing spec.initContainers{last} | Stopping container last
    - Normal Killing spec.initContainers{stubborn} | Stopping container stubborn
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{first} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{last} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{stubborn} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{first} | Started container first
    - Normal Started spec.initContainers{last} | Started container last
    - Normal Started spec.initContainers{stubborn} | Started container stubborn
    finalizers:
    - example.com/keep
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
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: first
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: stubborn
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - containerID: <container 4>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: last
        ready: true
        resources: {}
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
      qosClass: BestEffort
      startTime: <time>
- pod/a:
    deletionGracePeriodSeconds: 0
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - "Normal Created spec.initContainers{first} | Created container: first"
    - "Normal Created spec.initContainers{last} | Created container: last"
    - "Normal Created spec.initContainers{stubborn} | Created container: stubborn"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Killing spec.initContainers{first} | Stopping container first
    - Normal Killing spec.initContainers{last} | Stopping container last
    - Normal Killing spec.initContainers{stubborn} | Stopping container stubborn
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{first} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{last} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.initContainers{stubborn} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Normal Started spec.initContainers{first} | Started container first
    - Normal Started spec.initContainers{last} | Started container last
    - Normal Started spec.initContainers{stubborn} | Started container stubborn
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
        reason: PodCompleted
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        reason: PodCompleted
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 2
        reason: PodCompleted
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
        name: main
        ready: false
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
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      initContainerStatuses:
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: first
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
      - containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: stubborn
        ready: false
        resources: {}
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 3>
            exitCode: 137
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      - containerID: <container 4>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: last
        ready: false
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
      observedGeneration: 2
      phase: Succeeded
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
