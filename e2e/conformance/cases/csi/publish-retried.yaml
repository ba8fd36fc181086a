about: A failed publish is tried again, with no second stage.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {fails: {NodePublishVolume: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- wait: {pod/a: {event: FailedMount}}
- csiDriver: {}
- observe: {pod/a: Ready, retried/csi: Exists}
