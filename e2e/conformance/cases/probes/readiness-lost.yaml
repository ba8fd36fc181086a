about: A container that was ready turns unready when its probe begins to fail.
steps:
- pod:
    name: a
    containers:
    - name: main
      command: [sh, -c, "sleep 8; echo >/broken; sleep 1000"]
      readinessProbe: {exec: {command: [test, "!", -e, /broken]}, periodSeconds: 1, failureThreshold: 2, timeoutSeconds: 10}
- wait: {pod/a: Ready}
- observe: {pod/a: NotReady}
