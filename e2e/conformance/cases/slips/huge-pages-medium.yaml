about: An emptyDir of huge pages needs a request for them.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {medium: HugePages}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}]}]
- observe: {pod/a: {event: Warning}}
