about: A trap that does not exit ends `wait` with 143.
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
        trap 'echo got it' TERM
        sleep 999 &
        wait $!
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Failed}
