about: Without service links, only the API server's Service gives variables.
steps:
- apply: {apiVersion: v1, kind: Service, metadata: {name: my-db}, spec: {ports: [{port: 5432}]}}
- pod:
    name: a
    restartPolicy: Never
    enableServiceLinks: false
    containers:
    - name: main
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo "${MY_DB_SERVICE_PORT-none} $KUBERNETES_SERVICE_PORT"
- observe: {pod/a: Succeeded}
