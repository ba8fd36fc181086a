about: A driver that does not stage gets only publish calls.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {capabilities: []}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Gone, plugin/csi: Exists}
