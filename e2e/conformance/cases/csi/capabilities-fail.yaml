about: Nothing is staged while NodeGetCapabilities fails.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {fails: {NodeGetCapabilities: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- observe: {pod/a: {event: FailedMount}, plugin/csi: Exists}
