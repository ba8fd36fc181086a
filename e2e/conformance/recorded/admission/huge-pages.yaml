# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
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
          hugepages-2Mi: 100Mi
          memory: 64Mi
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            hugepages-2Mi: 100Mi
            memory: 64Mi
          requests:
            hugepages-2Mi: 100Mi
            memory: 64Mi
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
  pod/b:
    events:
    - "Warning OutOfhugepages-2Mi | Node didn't have enough resource: hugepages-2Mi, requested: 31457280, used: 104857600, capacity: 134217728"
    status:
      message: "Pod was rejected: Node didn't have enough resource: hugepages-2Mi, requested: 31457280, used: 104857600, capacity: 134217728"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfhugepages-2Mi
      startTime: <time>
  pod/c:
    events:
    - "Warning OutOfmemory | Node didn't have enough resource: memory, requested: 68719476736, used: 67108864, capacity: 68480401408"
    status:
      message: "Pod was rejected: Node didn't have enough resource: memory, requested: 68719476736, used: 67108864, capacity: 68480401408"
      observedGeneration: 1
      phase: Failed
      qosClass: Burstable
      reason: OutOfmemory
      startTime: <time>
