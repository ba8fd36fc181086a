about: A variable may not hold a zero byte.
steps:
- apply: {apiVersion: v1, kind: Secret, metadata: {name: secret}, data: {KEY: YQBi}}
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, envFrom: [{secretRef: {name: secret}}]}]
- observe: {pod/a: {event: Warning}}
