about: A trap never runs if that command outlasts the grace period.
steps:
- pod:
    name: a
    kept: true
    terminationGracePeriodSeconds: 3
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        trap 'echo stopped; exit 0' TERM
        echo started
        sleep 999
        echo never
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Failed}
