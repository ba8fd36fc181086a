about: The first process cannot be killed from inside.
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
        kill -9 $$$$
        kill 1
        echo alive
- observe: {pod/a: Succeeded}
