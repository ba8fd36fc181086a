about: A preStop hook ends a script by making the file that it waits for.
steps:
- pod:
    name: a
    kept: true
    terminationGracePeriodSeconds: 6
    containers:
    - name: main
      lifecycle: {preStop: {exec: {command: [sh, -c, "echo asked >/tmp/stop"]}}}
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        until [ -f /tmp/stop ]; do sleep 1; done
        cat /tmp/stop
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Succeeded}
