about: A startup probe that fails too often kills the container.
steps:
- pod:
    name: a
    restartPolicy: Never
    terminationGracePeriodSeconds: 2
    containers: [{name: main, command: [sleep, "1000"], startupProbe: {exec: {command: ["false"]}, periodSeconds: 2, failureThreshold: 2}}]
- observe: {pod/a: Failed}
