about: What utilities say of a file that is not there.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        cat /data/a
        ls /data/a
        rm /data/a
        cd /data/a 2>/dev/null || echo $?
        touch /data/a/b
- observe: {pod/a: Failed}
