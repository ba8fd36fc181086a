about: Filters in a pipeline, whose code is the last one's.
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
        printf '%s\n' b:2 a:1 c:3 | sort | grep -v c | cut -d: -f1 | tr a-z A-Z
        false | true; echo $?
        set -o pipefail; false | true
- observe: {pod/a: Failed}
