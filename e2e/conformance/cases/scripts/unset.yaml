about: Under -u a variable that is not set ends the script with code 2.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      command:
      - sh
      - -uc
      - |
        exec >/dev/termination-log 2>&1
        echo "${NONE:-default}"
        echo $NONE
        echo never
- observe: {pod/a: Failed}
