# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/backed:
    calls:
    - NodePrepareResources v1 [<namespace>/a-extended-resources-<suffix>]
    registration:
    - GetInfo
    - NodeWatchResources
    - NotifyRegistrationStatus true
  pod/a:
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
          example.com/backed: "1"
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          limits:
            example.com/backed: "1"
          requests:
            example.com/backed: "1"
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      extendedResourceClaimStatus:
        requestMappings:
        - containerName: main
          requestName: container-0-request-0
          resourceName: example.com/backed
        resourceClaimName: a-extended-resources-<suffix>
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
- plugin/backed:
    calls:
    - NodePrepareResources v1 [<namespace>/a-extended-resources-<suffix>]
    - NodeUnprepareResources v1 [<namespace>/a-extended-resources-<suffix>]
    registration:
    - GetInfo
    - NodeWatchResources
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    gone: true
  pod/zero:
    events:
    - "Warning OutOfexample.com/backed | Node didn't have enough resource: example.com/backed, requested: 1, used: 1, capacity: 0"
    status:
      message: "Pod was rejected: Node didn't have enough resource: example.com/backed, requested: 1, used: 1, capacity: 0"
      observedGeneration: 1
      phase: Failed
      qosClass: BestEffort
      reason: OutOfexample.com/backed
      startTime: <time>
