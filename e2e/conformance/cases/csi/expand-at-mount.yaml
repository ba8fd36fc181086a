about: A volume that has grown is expanded before its pod starts, which waits while that fails.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {capabilities: [STAGE_UNSTAGE_VOLUME, EXPAND_VOLUME], fails: {NodeExpandVolume: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v}
- patch: {object: persistentvolume/$NAMESPACE-v, with: {spec: {capacity: {storage: 2Gi}}}}
- patch:
    object: persistentvolumeclaim/v
    subresource: status
    with: {status: {conditions: [{type: FileSystemResizePending, status: "True"}]}}
- pod: {name: a, claims: [v]}
- observe: {pod/a: {event: FailedMount}}
- csiDriver: {capabilities: [STAGE_UNSTAGE_VOLUME, EXPAND_VOLUME]}
- observe: {pod/a: Ready, retried/csi: Exists, size/v: {has: {status: {capacity: {storage: 2Gi}}}}}
