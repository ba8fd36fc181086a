about: An inline volume needs its driver, and a CSIDriver that allows it.
node: {}
steps:
- pod:
    name: a
    volumes: [{name: v, csi: {driver: $NAMESPACE.example.com}}]
    containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]
- wait: {pod/a: {event: not found}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- wait: {pod/a: {event: no CSIDriver object}}
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- observe: {pod/a: {event: only supports}, plugin/csi: Exists}
