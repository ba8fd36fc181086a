about: A mount point cannot be made inside a read-only mount.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}, {name: inner, emptyDir: {}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data, readOnly: true}, {name: inner, mountPath: /data/inner}]}]
- observe: {pod/a: {event: Created}}
