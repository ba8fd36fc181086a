about: A mounted script runs by its path if its mode allows, and under a shell anyway.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {run: "#!/bin/sh\necho ran $1 >/dev/termination-log\nexit 6\n"}}
- pod:
    name: allowed
    restartPolicy: Never
    volumes: [{name: data, configMap: {name: config, defaultMode: 493}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}], command: [/data/run, here]}]
- pod:
    name: denied
    restartPolicy: Never
    volumes: [{name: data, configMap: {name: config}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}], command: [/data/run]}]
- pod:
    name: sourced
    restartPolicy: Never
    volumes: [{name: data, configMap: {name: config}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data}], command: [sh, /data/run, there]}]
- observe: {pod/allowed: Failed, pod/denied: Failed, pod/sourced: Failed}
