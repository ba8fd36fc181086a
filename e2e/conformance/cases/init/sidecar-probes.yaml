about: A sidecar's startup probe holds up the pod's containers; its readiness probe only the pod's readiness.
steps:
- pod:
    name: unstarted
    initContainers:
    - {name: side, restartPolicy: Always, startupProbe: {exec: {command: ["false"]}, periodSeconds: 2, failureThreshold: 1000}}
- pod:
    name: unready
    initContainers: [{name: side, restartPolicy: Always, readinessProbe: {exec: {command: ["false"]}, periodSeconds: 2}}]
- observe: {pod/unstarted: {event: Unhealthy}, pod/unready: {all: [Running, {event: Unhealthy}]}}
