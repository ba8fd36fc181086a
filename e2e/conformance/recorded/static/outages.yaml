# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- mirror/web:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    metadata:
      annotations:
        kubernetes.io/config.hash: <hash>
        kubernetes.io/config.mirror: <hash>
        kubernetes.io/config.seen: <time in nanoseconds>
        kubernetes.io/config.source: file
      labels:
        app: web
      name: web-<node>
      ownerReferences:
      - apiVersion: v1
        controller: true
        kind: Node
        name: <node>
        uid: <uid>
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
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
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
- mirror/web:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal SandboxChanged | Pod sandbox changed, it will be killed and re-created.
    - Normal Started spec.containers{main} | Started container main
    metadata:
      annotations:
        kubernetes.io/config.hash: <hash>
        kubernetes.io/config.mirror: <hash>
        kubernetes.io/config.seen: <time in nanoseconds>
        kubernetes.io/config.source: file
      labels:
        app: web
      name: web-<node>
      ownerReferences:
      - apiVersion: v1
        controller: true
        kind: Node
        name: <node>
        uid: <uid>
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        status: "True"
        type: PodScheduled
      containerStatuses:
      - containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState:
          terminated:
            containerID: <container 1>
            exitCode: 255
            finishedAt: <time>
            reason: Unknown
            startedAt: <time>
        name: main
        ready: true
        resources: {}
        restartCount: 1
        started: true
        state:
          running:
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
