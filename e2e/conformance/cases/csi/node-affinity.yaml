about: A pod waits if its volume is for other nodes.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume:
    name: v
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: example.com/zone, operator: In, values: [far]}]}]}}
- pod: {name: a, claims: [v]}
- observe: {pod/a: {event: FailedMount}, plugin/csi: Exists}
