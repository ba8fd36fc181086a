about: A mounted ConfigMap has a file for each key, and takes no other.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {a: one, b: "two\n"}}
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, configMap: {name: config}}]
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        ls /data
        cat /data/b
        ! touch /data/c
- observe: {pod/a: Succeeded}
