about: A `subPathExpr` may not come to an absolute path.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers: [{name: main, env: [{name: P, value: /x}], volumeMounts: [{name: data, mountPath: /data, subPathExpr: $(P)}]}]
- observe: {pod/a: {waiting: CreateContainerConfigError}}
