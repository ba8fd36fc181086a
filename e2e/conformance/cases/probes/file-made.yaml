about: A container turns ready once its script has made the probe's file.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      readinessProbe: {exec: {command: [test, -f, /ready]}, periodSeconds: 1, timeoutSeconds: 10}
      command: [sh, -c, "sleep 12; touch /ready; sleep 999"]
- observe: {pod/a: {all: [Running, {event: Unhealthy}]}}
- observe: {pod/a: Ready}
