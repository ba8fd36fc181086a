about: A volume needs its Secret, and each key that it names.
steps:
- apply: {apiVersion: v1, kind: Secret, metadata: {name: there}, stringData: {a: b}}
- pod: {name: secret, volumes: [{name: v, secret: {secretName: absent}}], containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]}
- pod:
    name: key
    volumes: [{name: v, secret: {secretName: there, items: [{key: other, path: other}]}}]
    containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}]
- observe: {pod/secret: {event: FailedMount}, pod/key: {event: FailedMount}}
