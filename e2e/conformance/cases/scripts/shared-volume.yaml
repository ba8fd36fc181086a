about: Containers see each other's files in an emptyDir.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    initContainers:
    - {name: init, volumeMounts: [{name: data, mountPath: /data}], command: [sh, -c, "echo from init >/data/first"]}
    - {name: side, restartPolicy: Always, volumeMounts: [{name: data, mountPath: /data}], command: [sh, -c, "trap 'exit 0' TERM; sleep 4; touch /data/second; sleep 999 & wait"]}
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        cat /data/first
        until [ -f /data/second ]; do sleep 1; done
        ls /data
- observe: {pod/a: Succeeded}
