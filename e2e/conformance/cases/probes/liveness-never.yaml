about: Under Never, a container that is killed by its liveness probe and exits 0 makes the pod succeed.
steps:
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, livenessProbe: {exec: {command: ["false"]}, initialDelaySeconds: 2, periodSeconds: 2, failureThreshold: 1}}]
- observe: {pod/a: Succeeded}
