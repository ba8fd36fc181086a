about: A pod waits for a PersistentVolumeClaim that is absent or unbound.
steps:
- apply:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: unbound}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- pod: {name: absent, volumes: [{name: v, persistentVolumeClaim: {claimName: absent}}], containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]}
- pod: {name: unbound, volumes: [{name: v, persistentVolumeClaim: {claimName: unbound}}], containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]}
- observe: {pod/absent: {waiting: ContainerCreating}, pod/unbound: {waiting: ContainerCreating}}
