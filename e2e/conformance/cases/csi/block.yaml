about: A block volume has paths and messages of its own.
node: {}
steps:
- apply: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $NAMESPACE.example.com}, spec: {attachRequired: false}}
- csiDriver: {fails: {NodeStageVolume: INTERNAL}}
- wait: {plugin/csi: {call: NotifyRegistrationStatus true}}
- volume: {name: v, volumeMode: Block}
- pod: {name: a, volumes: [{name: v, persistentVolumeClaim: {claimName: v}}], containers: [{name: main, volumeDevices: [{name: v, devicePath: /dev/v}]}]}
- wait: {pod/a: {event: SetUpDevice}}
- csiDriver: {fails: {NodePublishVolume: UNAVAILABLE}}
- observe: {pod/a: {event: MapPodDevice}, retried/csi: Exists}
