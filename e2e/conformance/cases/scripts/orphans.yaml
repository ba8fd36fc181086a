about: What runs in the background ends with the first process.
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
        (sleep 20; echo late) &
        echo done
- observe: {pod/a: Succeeded}
