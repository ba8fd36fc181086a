about: A here-document expands, unless its word is quoted.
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
        x=1
        cat <<END
        x is $x
        END
        cat <<'END'
        x is $x
        END
- observe: {pod/a: Succeeded}
