about: A script that does not parse exits with code 2.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      command: [sh, -c, "if true; then echo"]
- observe: {pod/a: Failed}
