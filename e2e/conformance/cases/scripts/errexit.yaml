about: Under -e a failure ends the script, but not in a condition.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      command:
      - sh
      - -ec
      - |
        exec >/dev/termination-log 2>&1
        if false; then echo no; fi
        false || echo tested
        (exit 3)
        echo never
- observe: {pod/a: Failed}
