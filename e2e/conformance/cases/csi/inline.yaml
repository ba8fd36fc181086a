about: An inline volume is published and unpublished, and never staged.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {podInfoOnMount: true, volumeLifecycleModes: [Ephemeral]}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- apply: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: one}}
- pod:
    name: a
    volumes: [{name: v, csi: {driver: $NAMESPACE.example.com, readOnly: true, fsType: ext4, volumeAttributes: {size: small}, nodePublishSecretRef: {name: s}}}]
    containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]
- observe: {pod/a: Ready, volumes: Exists}
- delete: pod/a
- observe: {pod/a: Gone, plugin/csi: Exists}
