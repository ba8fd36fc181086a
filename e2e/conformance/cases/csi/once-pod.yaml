about: A second pod waits for a ReadWriteOncePod volume until the first has gone.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {capabilities: [SINGLE_NODE_MULTI_WRITER]}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v, accessModes: [ReadWriteOncePod]}
- pod: {name: a, claims: [v]}
- wait: {pod/a: Ready}
- pod: {name: b, claims: [v]}
- observe: {pod/b: {event: FailedMount}}
- delete: pod/a
- observe: {pod/b: Ready, plugin/csi: Exists}
