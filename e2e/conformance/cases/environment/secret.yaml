about: A Secret's values come decoded, and a missing optional key sets nothing.
steps:
- apply: {apiVersion: v1, kind: Secret, metadata: {name: secret}, stringData: {WORD: sesame}}
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      envFrom: [{secretRef: {name: secret}}]
      env: [{name: OTHER, valueFrom: {secretKeyRef: {name: secret, key: none, optional: true}}}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo "$WORD ${OTHER-unset}"
- observe: {pod/a: Succeeded}
