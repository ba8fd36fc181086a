about: A loop with no trap is killed when the grace period ends.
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
        while true; do sleep 1; done
- wait: {pod/a: Ready}
- delete: pod/a
- observe: {pod/a: Failed}
