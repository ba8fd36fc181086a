about: "`timeout` ends its command with SIGTERM."
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        timeout 1 sleep 9
        echo $?
- observe: {pod/a: Succeeded}
