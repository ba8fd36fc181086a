about: A variable must be UTF-8.
steps:
- apply: {apiVersion: v1, kind: Secret, metadata: {name: secret}, data: {KEY: //4=}}
- pod:
    name: a
    restartPolicy: Never
    containers: [{name: main, envFrom: [{secretRef: {name: secret}}]}]
- observe: {pod/a: {event: Warning}}
