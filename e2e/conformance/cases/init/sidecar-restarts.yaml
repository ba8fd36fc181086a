about: A sidecar restarts even under Never.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: state, emptyDir: {}}]
    initContainers:
    - name: side
      restartPolicy: Always
      volumeMounts: [{name: state, mountPath: /state}]
      command: [sh, -c, "if test -e /state/ran; then sleep 1000; else echo >/state/ran; sleep 5; exit 1; fi"]
- observe: {pod/a: {all: [Ready, {restarted: 1}]}}
