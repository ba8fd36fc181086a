about: A container's status lists its mounts.
steps:
- pod:
    name: a
    volumes: [{name: scratch, emptyDir: {}}, {name: info, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}]
    initContainers: [{name: init, command: ["true"], volumeMounts: [{name: scratch, mountPath: /work}]}]
    containers: [{name: main, volumeMounts: [{name: scratch, mountPath: /scratch}, {name: info, mountPath: /info, readOnly: true}]}]
- observe: {pod/a: Ready}
