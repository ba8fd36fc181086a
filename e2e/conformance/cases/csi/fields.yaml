about: Attributes, options, secrets, the pod's identity and its group reach the driver.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false, podInfoOnMount: true}}
- csiDriver: {capabilities: [STAGE_UNSTAGE_VOLUME, VOLUME_MOUNT_GROUP, SINGLE_NODE_MULTI_WRITER]}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- apply: {apiVersion: v1, kind: Secret, metadata: {name: stage}, stringData: {key: one}}
- apply: {apiVersion: v1, kind: Secret, metadata: {name: publish}, stringData: {key: two}}
- volume:
    name: v
    mountOptions: [noatime]
    csi:
      fsType: xfs
      volumeAttributes: {tier: fast}
      nodeStageSecretRef: {name: stage, namespace: $NAMESPACE}
      nodePublishSecretRef: {name: publish, namespace: $NAMESPACE}
- pod:
    name: a
    securityContext: {fsGroup: 2000}
    volumes: [{name: v, persistentVolumeClaim: {claimName: v, readOnly: true}}]
    containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]
- observe: {pod/a: Ready, plugin/csi: Exists}
