about: A liveness probe that fails restarts the container.
steps:
- pod:
    name: a
    containers: [{name: main, livenessProbe: {exec: {command: ["false"]}, initialDelaySeconds: 15, periodSeconds: 1, failureThreshold: 1}}]
- observe: {pod/a: {restarted: 1}}
