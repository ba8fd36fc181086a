# What kubelet 1.34.3 answered. Written by `make record`; do not edit.
- csinode: null
  lease: null
  node: null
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
      drivers: null
  lease:
    metadata:
      name: <node>
      ownerReferences:
      - apiVersion: v1
        kind: Node
        name: <node>
        uid: <uid>
    spec:
      holderIdentity: <node>
      leaseDurationSeconds: 40
      renewTime: <time in microseconds>
  node:
    annotations:
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    events:
    - Normal NodeAllocatableEnforced | Updated Node Allocatable limit across pods
    - "Normal NodeHasNoDiskPressure | Node <node> status is now: NodeHasNoDiskPressure"
    - "Normal NodeHasSufficientMemory | Node <node> status is now: NodeHasSufficientMemory"
    - "Normal NodeHasSufficientPID | Node <node> status is now: NodeHasSufficientPID"
    - "Normal NodeReady | Node <node> status is now: NodeReady"
    - Normal Starting | Starting kubelet.
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: <node>
      kubernetes.io/os: linux
    spec: {}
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
        message: kubelet has sufficient memory available
        reason: KubeletHasSufficientMemory
        status: "False"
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
