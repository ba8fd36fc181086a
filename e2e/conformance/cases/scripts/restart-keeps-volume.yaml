about: A restart keeps an emptyDir, and loses the container's own files.
steps:
- pod:
    name: a
    restartPolicy: OnFailure
    volumes: [{name: data, emptyDir: {}}]
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo run >>/data/runs; echo run >>/tmp/runs
        wc -l </data/runs; wc -l </tmp/runs
        sleep 2; [ $(wc -l </data/runs) = 2 ]
- observe: {pod/a: Succeeded}
