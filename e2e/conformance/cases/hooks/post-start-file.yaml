about: A script sees what its postStart hook writes.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      lifecycle: {postStart: {exec: {command: [sh, -c, "echo from $HOSTNAME >/tmp/hook"]}}}
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        until [ -s /tmp/hook ]; do sleep 1; done
        sleep 2; cat /tmp/hook
- observe: {pod/a: Succeeded}
