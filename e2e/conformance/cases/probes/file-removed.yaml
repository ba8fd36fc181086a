about: A liveness probe fails once the script has removed its file.
steps:
- pod:
    name: a
    restartPolicy: Never
    terminationGracePeriodSeconds: 2
    containers:
    - name: main
      livenessProbe: {exec: {command: [cat, /tmp/healthy]}, initialDelaySeconds: 3, periodSeconds: 1, failureThreshold: 2, timeoutSeconds: 10}
      command: [sh, -c, "touch /tmp/healthy; sleep 8; rm -f /tmp/healthy; sleep 999"]
- observe: {pod/a: Failed}
