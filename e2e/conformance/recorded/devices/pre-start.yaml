# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- plugin/gpu:
    calls:
    - Allocate [d0]
    - PreStartContainer [d0]
    - PreStartContainer [d0]
    registration:
    - GetDevicePluginOptions
    - ListAndWatch
    - Register accepted
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Container main definition changed, will be restarted
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - "Normal Pulled spec.containers{main} | Successfully pulled image \"localhost:5000/changed:1\" in <duration> (<duration> including waiting). Image size: <size> bytes."
    - Normal Pulling spec.containers{main} | Pulling image "localhost:5000/changed:1"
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
          example.com/gpu: "1"
        allocatedResourcesStatus:
        - name: example.com/gpu
          resources:
          - health: Healthy
            resourceID: d0
        containerID: <container 1>
        image: localhost:5000/changed:1
        imageID: localhost:5000/changed@<digest>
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
            example.com/gpu: "1"
          requests:
            example.com/gpu: "1"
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
      qosClass: BestEffort
      startTime: <time>
