about: A volume that grows is expanded under its running pod.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {capabilities: [STAGE_UNSTAGE_VOLUME, EXPAND_VOLUME]}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- pod: {name: a, claims: [v]}
- wait: {pod/a: Ready}
- patch: {object: persistentvolume/$NAMESPACE-v, with: {spec: {capacity: {storage: 2Gi}}}}
- patch:
    object: persistentvolumeclaim/v
    subresource: status
    with: {status: {conditions: [{type: FileSystemResizePending, status: "True"}]}}
- touch: pod/a
- observe: {pod/a: Ready, plugin/csi: Exists, size/v: {has: {status: {capacity: {storage: 2Gi}}}}}
