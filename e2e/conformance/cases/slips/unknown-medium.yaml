about: An emptyDir's medium must be one that the kubelet knows.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {medium: memory}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}]}]
- observe: {pod/a: {event: Warning}}
