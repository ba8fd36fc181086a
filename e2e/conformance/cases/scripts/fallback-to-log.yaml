about: With no message, a failure has the end of the log in its place.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      terminationMessagePolicy: FallbackToLogsOnError
      command: [sh, -c, "echo out; sleep 1; echo error >&2; exit 1"]
- observe: {pod/a: Failed}
