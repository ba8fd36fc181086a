about: A sidecar that fails its liveness probe is killed in other words than a container.
steps:
- pod:
    name: a
    initContainers:
    - name: side
      restartPolicy: Always
      livenessProbe: {exec: {command: ["false"]}, initialDelaySeconds: 15, periodSeconds: 1, failureThreshold: 1, timeoutSeconds: 10}
- observe: {pod/a: {restarted: 1}}
