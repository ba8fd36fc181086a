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
        volumeMounts:
        - mountPath: /v
          name: v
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
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels: {}
- plugin/csi:
    calls:
    - NodePublishVolume [readonly:true secrets:[key:one] targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[fsType:ext4]] volumeContext:[csi.storage.k8s.io/ephemeral:true csi.storage.k8s.io/pod.name:a csi.storage.k8s.io/pod.namespace:<namespace> csi.storage.k8s.io/pod.uid:<uid> csi.storage.k8s.io/serviceAccount.name:default size:small] volumeId:csi-<hash of the pod's UID and the volume's name>]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/v/mount volumeId:csi-<hash of the pod's UID and the volume's name>]
    registration:
    - GetInfo
    - NodeGetInfo
    - NotifyRegistrationStatus true
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Killing spec.containers{main} | Stopping container main
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    gone: true
