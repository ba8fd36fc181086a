# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- csinode:
    metadata:
      annotations:
        storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
      name: <node>
      ownerReferences:
      - apiVersion: v1
        kind: Node
        name: <node>
        uid: <uid>
    spec:
      drivers:
      - name: <namespace>.example.com
        nodeID: machine-1
        topologyKeys: null
  pod/a:
    events:
    - "Normal Created spec.containers{main} | Created container: main"
    - Normal Pulled spec.containers{main} | Container image "localhost:5000/box:1" already present on machine
    - Normal Started spec.containers{main} | Started container main
    - "Warning FailedMount | MountVolume.MountDevice failed for volume \"<namespace>-v\" : kubernetes.io/csi: attacher.MountDevice failed to create newCsiDriverClient: driver name <namespace>.example.com not found in the list of registered CSI drivers"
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
    attached:
    - devicePath: ""
      name: kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    inUse:
    - kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    labels: {}
- status/a:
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
        volumeMounts:
        - mountPath: /v
          name: v
      hostIP: <host ip>
      hostIPs:
      - ip: <host ip>
      observedGeneration: 2
      phase: Succeeded
      podIP: <pod ip>
      podIPs:
      - ip: <pod ip>
      qosClass: BestEffort
      startTime: <time>
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached:
    - devicePath: ""
      name: kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    inUse:
    - kubernetes.io/csi/<namespace>.example.com^handle-of-<namespace>-v
    labels: {}
- plugin/csi:
    calls:
    - NodeStageVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/f6d4585dee37fc51ba3f4e2e6a202b840cceb128ff52f018f44519029c7eaddd/globalmount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodePublishVolume [publishContext:[device:/dev/sdb] stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/f6d4585dee37fc51ba3f4e2e6a202b840cceb128ff52f018f44519029c7eaddd/globalmount targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeCapability:[accessMode:[mode:SINGLE_NODE_WRITER] mount:[]] volumeId:handle-of-<namespace>-v]
    - NodeUnpublishVolume [targetPath:<root>/pods/<uid>/volumes/kubernetes.io~csi/<namespace>-v/mount volumeId:handle-of-<namespace>-v]
    - NodeUnstageVolume [stagingTargetPath:<root>/plugins/kubernetes.io/csi/<namespace>.example.com/f6d4585dee37fc51ba3f4e2e6a202b840cceb128ff52f018f44519029c7eaddd/globalmount volumeId:handle-of-<namespace>-v]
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
    - "Warning FailedMount | MountVolume.MountDevice failed for volume \"<namespace>-v\" : kubernetes.io/csi: attacher.MountDevice failed to create newCsiDriverClient: driver name <namespace>.example.com not found in the list of registered CSI drivers"
    gone: true
  volumes:
    annotations:
      csi.volume.kubernetes.io/nodeid: "{\"<namespace>.example.com\":\"machine-1\"}"
    attached: null
    inUse: null
    labels: {}
