apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-1
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/arch: arm64
      kubernetes.io/hostname: worker-1
      node-role.kubernetes.io/worker: ""
      nvidia.com/gpu.count: "4"
  spec:
    providerID: aws:///us-east-1a/i-0123
    taints:
    - {key: nvidia.com/gpu, value: "true", effect: NoSchedule}
    - {key: node.kubernetes.io/unschedulable, effect: NoSchedule, timeAdded: "2025-01-05T10:00:00Z"}
  status:
    capacity: {cpu: "48", memory: 64Gi, pods: "234", hugepages-2Mi: 1Gi, nvidia.com/gpu: "4", example.com/gone: "0"}
    allocatable: {cpu: 47810m, memory: 61Gi, pods: "234", hugepages-2Mi: 1Gi, nvidia.com/gpu: "3", example.com/gone: "0"}
    nodeInfo:
      architecture: arm64
      bootID: 8d1c
      containerRuntimeVersion: containerd://2.1.4
      kernelVersion: 6.12.40
      kubeletVersion: v1.34.1-eks-113cf36
      operatingSystem: linux
      osImage: Amazon Linux 2023
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: new-0}
  spec:
    driver: gpu.example.com
    nodeName: worker-1
    pool: {name: worker-1, generation: 2}
    devices:
    - name: gpu-0
      attributes: {uuid: {string: a}, bus: {int: 0}, serial: {string: "8"}, driver: {version: 1.2.3}, links: {ints: [1]}}
      capacity: {memory: {value: 80Gi}}
- apiVersion: resource.k8s.io/v1beta1
  kind: ResourceSlice
  metadata: {name: new-1}
  spec:
    driver: gpu.example.com
    nodeName: worker-1
    pool: {name: worker-1, generation: 2}
    devices:
    - name: gpu-1
      basic:
        attributes: {uuid: {string: b}, bus: {int: 1}, serial: {string: "8"}, driver: {version: 1.2.3}, links: {ints: [1]}}
        capacity: {memory: {value: 80Gi}}
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: old}
  spec: {driver: gpu.example.com, nodeName: worker-1, pool: {name: worker-1, generation: 1}, devices: [{name: gpu-9}]}
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: elsewhere}
  spec: {driver: nic.example.com, nodeName: worker-2, pool: {name: worker-2, generation: 1}, devices: [{name: nic-0}]}
