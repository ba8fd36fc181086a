about: A variable of the spec overrides one of `envFrom`.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {A: from-map, B: from-map}}
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      envFrom: [{prefix: MY_, configMapRef: {name: config}}]
      env: [{name: MY_B, value: own}, {name: MY_C, valueFrom: {configMapKeyRef: {name: config, key: A}}}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        env | grep ^MY_ | sort
- observe: {pod/a: Succeeded}
