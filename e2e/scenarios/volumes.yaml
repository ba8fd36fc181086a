name: the built-in CSI driver
fleet:
  pools:
  - name: node
    count: 2
    labels: {topology.kubernetes.io/zone: [a, b]}
    transport: memory
    kubelet: {timeScale: 20}
    csiDrivers: [{name: ebs.csi.aws.com, maxVolumes: 1, topologyKeys: [topology.ebs.csi.aws.com/zone]}]
steps:
- name: only the pool's driver has registered
  wait: {get: csinode/node-1, path: ".spec.drivers[*].name", equals: [ebs.csi.aws.com]}
- apply:
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: gp3, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
    provisioner: ebs.csi.aws.com
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
- name: the default class steps aside
  wait: {get: storageclass/standard, path: &default .metadata.annotations.storageclass\.kubernetes\.io/is-default-class, equals: "false"}
- fault: {kind: plugin-error, pool: node, rpc: CreateVolume, times: 1}
- fault: {kind: plugin-error, pool: node, rpc: ControllerPublishVolume, times: 1}
- fault: {kind: plugin-error, pool: node, rpc: NodeStageVolume, times: 1}
- apply:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 3
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: &containers [{name: main, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
      volumeClaimTemplates: [{metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
- name: the limit keeps the third pod off
  wait: {events: pod/db-2, reason: FailedScheduling, path: .message, matches: max volume count, within: 2m}
- wait: {events: pvc/data-db-0, reason: ProvisioningFailed, path: .message, matches: injected fault}
- wait: {get: pv, path: "..matchExpressions[0].values[0]", equals: b, count: 1}
- wait:
    calls: [CreateVolume, ControllerPublishVolume, NodeStageVolume, NodePublishVolume]
    node: node-1
    path: .rpc
    equals: [CreateVolume, CreateVolume, ControllerPublishVolume, ControllerPublishVolume, NodeStageVolume, NodeStageVolume, NodePublishVolume]
- wait: {node: node-1, path: ".volumes[*].state", equals: mounted}

- run: [kubectl, patch, pvc, data-db-0, -p, '{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}']
- name: a volume grows under its pod
  wait: {get: pvc/data-db-0, path: .status.capacity.storage, equals: 2Gi}
- wait: {get: pvc/data-db-0, path: .status.conditions, exists: false}

- name: crash
  fault: {kind: plugin-crash, pool: node, driver: ebs.csi.aws.com}
- run: [kubectl, delete, "statefulset,pvc", --all, --wait=false]
- name: pods end, but stay while their driver is down
  wait: {get: pods, path: .status.phase, equals: Succeeded, count: 2}
- wait: {node: node-1, path: ".volumes[*].problem", matches: UnmountVolume.TearDown failed}
- heal: crash
- wait: {get: pv, count: 0, within: 2m}
- wait: {calls: [ControllerUnpublishVolume, DeleteVolume], node: node-1, path: .rpc, equals: [ControllerUnpublishVolume, DeleteVolume]}

- delete: storageclass/gp3
- wait: {get: storageclass/standard, path: *default, equals: "true"}
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: scratch}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-0}
      containers: *containers
      volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: *claim}}}]
- wait: {get: pod/scratch, path: .status.phase, equals: Running}
- name: the default driver has come without a failure, and only where it is needed
  hold: {events: pod/scratch, reason: FailedMount, exists: false, for: 1s}
- wait: {get: csinodes, path: ".spec.drivers[*].name", equals: csi.fauxlet.dev, count: 1}
