about: Each Service of the namespace gives variables, but for a headless one.
steps:
- apply: {apiVersion: v1, kind: Service, metadata: {name: my-db}, spec: {ports: [{name: sql, port: 5432}, {name: stats, port: 81, protocol: UDP}]}}
- apply: {apiVersion: v1, kind: Service, metadata: {name: peers}, spec: {clusterIP: None, ports: [{port: 80}]}}
- sleep: 1
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        env | grep -E '^(MY_DB|PEERS)' | sed "s/$MY_DB_SERVICE_HOST/IP/" | sort
        echo $KUBERNETES_SERVICE_PORT
- observe: {pod/a: Succeeded}
