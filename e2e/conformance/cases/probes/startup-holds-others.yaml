about: Until the startup probe passes, the container is not started and its other probes do not run.
steps:
- pod:
    name: a
    containers:
    - name: main
      startupProbe: {exec: {command: ["false"]}, periodSeconds: 2, failureThreshold: 1000}
      livenessProbe: {exec: {command: ["false"]}, periodSeconds: 1, failureThreshold: 1}
- observe: {pod/a: {event: Unhealthy}}
