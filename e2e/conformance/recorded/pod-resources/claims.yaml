# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/a:
    events:
    - "Normal Created spec.containers{none} | Created container: none"
    - "Normal Created spec.containers{part} | Created container: part"
    - "Normal Created spec.containers{whole} | Created container: whole"
    - Normal Pulled spec.containers{none} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{part} | Container image "localhost:5000/box:1" already present on machine
    - Normal Pulled spec.containers{whole} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{none} | Started container none
    - Normal Started spec.containers{part} | Started container part
    - Normal Started spec.containers{whole} | Started container whole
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
        name: none
        ready: true
        resources: {}
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - allocatedResourcesStatus:
        - name: claim:gpu/two
          resources:
          - health: Unknown
            resourceID: gpu.example.com/device=d0
          - health: Unknown
            resourceID: gpu.example.com/device=d1
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: part
        ready: true
        resources:
          claims:
          - name: gpu
            request: two
        restartCount: 0
        started: true
        state:
          running:
            startedAt: <time>
      - allocatedResourcesStatus:
        - name: claim:gpu
          resources:
          - health: Unknown
            resourceID: gpu.example.com/device=d0
          - health: Unknown
            resourceID: gpu.example.com/device=d1
        containerID: <container 3>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: whole
        ready: true
        resources:
          claims:
          - name: gpu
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
  podresources/list:
    podResources:
    - containers:
      - cpuIds: []
        devices: []
        dynamicResources:
        - claimName: gpu
          claimNamespace: <namespace>
          claimResources:
          - cdiDevices:
            - name: gpu.example.com/device=d0
            deviceName: d0
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
          - cdiDevices:
            - name: gpu.example.com/device=d0
            - name: gpu.example.com/device=d1
            deviceName: d1
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
        memory: []
        name: whole
      - cpuIds: []
        devices: []
        dynamicResources:
        - claimName: gpu
          claimNamespace: <namespace>
          claimResources:
          - cdiDevices:
            - name: gpu.example.com/device=d0
            deviceName: d0
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
          - cdiDevices:
            - name: gpu.example.com/device=d0
            - name: gpu.example.com/device=d1
            deviceName: d1
            driverName: gpu.example.com
            poolName: <node>
            shareId: null
        memory: []
        name: part
      - cpuIds: []
        devices: []
        dynamicResources: []
        memory: []
        name: none
      cpuIds: []
      memory: []
      name: a
      namespace: <namespace>
