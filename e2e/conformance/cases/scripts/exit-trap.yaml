about: A trap on EXIT runs last, and the code stays.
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
        trap 'echo left with $?' EXIT
        exit 5
- observe: {pod/a: Failed}
