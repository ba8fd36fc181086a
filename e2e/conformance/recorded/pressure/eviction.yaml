# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- node:
    annotations:
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    events:
    - Normal NodeAllocatableEnforced | Updated Node Allocatable limit across pods
    - "Normal NodeHasInsufficientMemory | Node <node> status is now: NodeHasInsufficientMemory"
    - "Normal NodeHasNoDiskPressure | Node <node> status is now: NodeHasNoDiskPressure"
    - "Normal NodeHasSufficientMemory | Node <node> status is now: NodeHasSufficientMemory"
    - "Normal NodeHasSufficientPID | Node <node> status is now: NodeHasSufficientPID"
    - "Normal NodeReady | Node <node> status is now: NodeReady"
    - Normal Starting | Starting kubelet.
    - Warning EvictionThresholdMet | Attempting to reclaim memory
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: <node>
      kubernetes.io/os: linux
    spec:
      taints:
      - effect: NoSchedule
        key: node.kubernetes.io/memory-pressure
        timeAdded: <time>
    status:
      addresses:
      - address: <host ip>
        type: InternalIP
      - address: <node>
        type: Hostname
      allocatable:
        cpu: "4"
        ephemeral-storage: 10Gi
        hugepages-1Gi: "0"
        hugepages-2Mi: "0"
        memory: 65436Mi
        pods: "110"
      capacity:
        cpu: "4"
        ephemeral-storage: 10Gi
        hugepages-1Gi: "0"
        hugepages-2Mi: "0"
        memory: 64Gi
        pods: "110"
      conditions:
      - lastHeartbeatTime: <time>
        lastTransitionTime: <time>
        message: kubelet has insufficient memory available
        reason: KubeletHasInsufficientMemory
        status: "True"
        type: MemoryPressure
      - lastHeartbeatTime: <time>
        lastTransitionTime: <time>
        message: kubelet has no disk pressure
        reason: KubeletHasNoDiskPressure
        status: "False"
        type: DiskPressure
      - lastHeartbeatTime: <time>
        lastTransitionTime: <time>
        message: kubelet has sufficient PID available
        reason: KubeletHasSufficientPID
        status: "False"
        type: PIDPressure
      - lastHeartbeatTime: <time>
        lastTransitionTime: <time>
        message: kubelet is posting ready status
        reason: KubeletReady
        status: "True"
        type: Ready
      daemonEndpoints:
        kubeletEndpoint:
          Port: <set>
      images:
      - names:
        - localhost:5000/box:1
        sizeBytes: <set>
      nodeInfo:
        architecture: amd64
        bootID: <boot 1>
        containerRuntimeVersion: containerd://1.7
        kernelVersion: <set>
        kubeProxyVersion: ""
        kubeletVersion: v1.34.3
        machineID: <set>
        operatingSystem: linux
        osImage: <set>
        systemUUID: <set>
  pod/clean:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning Evicted | The node was low on resource: memory. Threshold quantity: 100Mi, available: <quantity>. "
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "The node was low on resource: memory. Threshold quantity: 100Mi, available: <quantity>. "
        observedGeneration: 1
        reason: TerminationByKubelet
        status: "True"
        type: DisruptionTarget
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "False"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodCompleted
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodCompleted
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodCompleted
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 1Gi
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources:
          requests:
            memory: 1Gi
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
      observedGeneration: 1
      phase: Succeeded
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Burstable
      startTime: <time>
  pod/critical:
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
      - containerID: <container 2>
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
      observedGeneration: 1
      phase: Running
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
  pod/killed:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning Evicted | The node was low on resource: memory. Threshold quantity: 100Mi, available: <quantity>. Container main was using <quantity>, request is 0, has larger consumption of memory. "
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: "The node was low on resource: memory. Threshold quantity: 100Mi, available: <quantity>. Container main was using <quantity>, request is 0, has larger consumption of memory. "
        observedGeneration: 1
        reason: TerminationByKubelet
        status: "True"
        type: DisruptionTarget
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "False"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodFailed
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        reason: PodFailed
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: <time>
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - containerID: <container 3>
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
            containerID: <container 3>
            exitCode: 137
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      message: "The node was low on resource: memory. Threshold quantity: 100Mi, available: <quantity>. Container main was using <quantity>, request is 0, has larger consumption of memory. "
      observedGeneration: 1
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      reason: Evicted
      startTime: <time>
