about: The message is read from the path that the spec gives.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      terminationMessagePath: /tmp/why
      command: [sh, -c, "echo here >/tmp/why; echo not >/tmp/other"]
- observe: {pod/a: Succeeded}
