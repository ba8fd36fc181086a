about: With a read-only root, only volumes take files.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers:
    - name: main
      securityContext: {readOnlyRootFilesystem: true}
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        touch /data/a && echo volume
        touch /a
- observe: {pod/a: Failed}
