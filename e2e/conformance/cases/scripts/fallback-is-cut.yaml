about: Only the last 80 lines of a log stand in for a message.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      terminationMessagePolicy: FallbackToLogsOnError
      command: [sh, -c, "seq 200; exit 1"]
- observe: {pod/a: Failed}
