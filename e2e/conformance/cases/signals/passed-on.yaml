about: A script passes the signal to its job, and leaves with that job's code.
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
        (trap 'echo job stops; exit 9' TERM; sleep 999 & wait) & job=$!
        trap 'kill $job' TERM
        wait; wait $job
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Failed}
