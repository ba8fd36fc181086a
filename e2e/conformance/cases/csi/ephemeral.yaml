about: A generic ephemeral volume is a claim that its pod owns, and no other claim of that name will do.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- apply:
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: $NAMESPACE}
    spec:
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
      storageClassName: $NAMESPACE
      csi: {driver: $NAMESPACE.example.com, volumeHandle: scratch}
- volume: {name: b-v}
- pod:
    name: a
    scheduled: true
    volumes: &volumes
    - name: v
      ephemeral:
        volumeClaimTemplate:
          spec: {accessModes: [ReadWriteOnce], storageClassName: $NAMESPACE, resources: {requests: {storage: 1Gi}}}
    containers: &containers [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]
- pod: {name: b, volumes: *volumes, containers: *containers}
- observe: {pod/a: Ready, pod/b: {waiting: ContainerCreating}, plugin/csi: Exists}
