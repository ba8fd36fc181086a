about: A volume's first access mode is the one that the driver is told.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {capabilities: []}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: many, accessModes: [ReadWriteMany, ReadWriteOnce]}
- pod: {name: many, claims: [many]}
- wait: {pod/many: Ready}
- volume: {name: read, accessModes: [ReadOnlyMany]}
- pod: {name: read, claims: [read]}
- wait: {pod/read: Ready}
- volume: {name: one, accessModes: [ReadWriteOncePod]}
- pod: {name: one, claims: [one]}
- wait: {pod/one: Ready}
- observe: {plugin/csi: Exists}
