# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- pod/critical:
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
          cpu: "2"
        containerID: <container 1>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: true
        resources:
          requests:
            cpu: "2"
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
  pod/victim:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - Warning Preempting | Preempted in order to admit critical pod
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: <time>
        message: Pod was preempted by Kubelet to accommodate a critical pod.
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
      - allocatedResources:
          cpu: "3"
        containerID: <container 2>
        image: localhost:5000/box:1
        imageID: <digest>
        lastState: {}
        name: main
        ready: false
        resources:
          requests:
            cpu: "3"
        restartCount: 0
        started: false
        state:
          terminated:
            containerID: <container 2>
            exitCode: 137
            finishedAt: <time>
            reason: Error
            startedAt: <time>
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      message: Preempted in order to admit critical pod
      observedGeneration: 1
      phase: Failed
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: Burstable
      reason: Preempting
      startTime: <time>
