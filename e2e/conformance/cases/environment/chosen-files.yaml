about: "`items` and `subPath` choose among the keys."
steps:
- apply: {apiVersion: v1, kind: Secret, metadata: {name: secret}, stringData: {a: one, b: two}}
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, secret: {secretName: secret, items: [{key: a, path: sub/x}]}}, {name: whole, secret: {secretName: secret}}]
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}, {name: whole, mountPath: /etc/b, subPath: b}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        ls /data /data/sub
        cat /data/sub/x /etc/b
- observe: {pod/a: Succeeded}
