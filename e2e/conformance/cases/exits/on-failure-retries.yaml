about: Under OnFailure, a container that fails is restarted at once, and may then succeed.
steps:
- pod:
    name: a
    restartPolicy: OnFailure
    volumes: [{name: state, emptyDir: {}}]
    containers:
    - name: main
      volumeMounts: [{name: state, mountPath: /state}]
      command: [sh, -c, "if test -e /state/ran; then sleep 1000; else echo >/state/ran; sleep 2; exit 4; fi"]
- observe: {pod/a: {restarted: 1}}
