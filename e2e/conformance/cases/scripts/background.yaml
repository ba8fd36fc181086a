about: "`wait` gives the code of the job that it names."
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
        (sleep 2; echo second; exit 4) & slow=$!
        (sleep 1; echo first) &
        wait $slow
- observe: {pod/a: Failed}
