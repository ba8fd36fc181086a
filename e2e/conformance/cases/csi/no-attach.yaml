about: A volume whose driver needs no attach is never listed as in use.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- observe: {pod/a: Ready, plugin/csi: Exists, volumes: Exists}
