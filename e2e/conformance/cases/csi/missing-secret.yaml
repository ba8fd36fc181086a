about: A pod waits for the secrets of its volumes.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v, csi: {nodeStageSecretRef: {name: absent, namespace: $NAMESPACE}}}
- volume: {name: w, csi: {nodePublishSecretRef: {name: absent, namespace: $NAMESPACE}}}
- pod: {name: a, claims: [v]}
- pod: {name: b, claims: [w]}
- observe: {pod/a: {event: FailedMount}, pod/b: {event: FailedMount}, plugin/csi: Exists}
