about: A script starts in its `workingDir`.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers:
    - name: main
      workingDir: /data
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        pwd; touch a; ls
- observe: {pod/a: Succeeded}
