about: Loops, functions and arithmetic.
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
        square() { echo $(($1 * $1)); }
        for i in $(seq 3); do square $i; done
        n=0; while [ $n -lt 2 ]; do n=$((n + 1)); sleep 1; done
        case $n in 1) echo one ;; [2-9]) echo more ;; esac
- observe: {pod/a: Succeeded}
