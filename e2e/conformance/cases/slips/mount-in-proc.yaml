about: Nothing may be mounted inside /proc.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /proc/data}]}]
- observe: {pod/a: {event: Created}}
