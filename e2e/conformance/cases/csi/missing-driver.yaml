about: A pod waits for the driver of its volume.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- observe: {pod/a: {event: FailedMount}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- observe: {pod/a: Ready, plugin/csi: Exists}
