about: A success never has its log as its message.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      terminationMessagePolicy: FallbackToLogsOnError
      command: [sh, -c, "echo out"]
- observe: {pod/a: Succeeded}
