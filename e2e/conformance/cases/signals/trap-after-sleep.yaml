about: A trap runs once the command in the foreground has ended.
steps:
- pod:
    name: a
    kept: true
    terminationGracePeriodSeconds: 6
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        trap 'echo stopped; exit 0' TERM
        while true; do sleep 1; done
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Succeeded}
