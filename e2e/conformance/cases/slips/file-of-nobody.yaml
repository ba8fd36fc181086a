about: Nor may a file of the downward API.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, downwardAPI: {items: [{path: a, resourceFieldRef: {containerName: none, resource: limits.cpu}}]}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}]}]
- observe: {pod/a: {event: Warning}}
