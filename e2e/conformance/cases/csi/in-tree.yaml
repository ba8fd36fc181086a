about: A pod waits for a kind of volume that was removed, and for the driver that took another kind over.
node: {}
steps:
- pod: {name: a, volumes: [{name: v, cephfs: {monitors: [mon]}}], containers: &containers [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]}
- pod: {name: b, volumes: [{name: v, cinder: {volumeID: disk-1}}], containers: *containers}
- sleep: 5
- observe: {pod/a: {waiting: ContainerCreating}, pod/b: {waiting: ContainerCreating}, volumes: Exists}
