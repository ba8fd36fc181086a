about: The downward API as files, beside a ConfigMap in one projected volume.
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {a: one}}
- pod:
    name: a
    restartPolicy: Never
    metadata: {labels: {app: web, tier: front}}
    volumes:
    - name: data
      projected:
        sources:
        - configMap: {name: config}
        - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}, {path: name, fieldRef: {fieldPath: metadata.name}}]}
    containers:
    - name: main
      volumeMounts: [{name: data, mountPath: /data}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        cat /data/labels; echo; cat /data/name /data/a
- observe: {pod/a: Succeeded}
