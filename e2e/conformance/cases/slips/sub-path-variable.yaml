about: A `subPathExpr` needs its variables.
steps:
- pod:
    name: a
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {}}]
    containers: [{name: main, volumeMounts: [{name: data, mountPath: /data, subPathExpr: $(POD)/$(ALSO)}]}]
- observe: {pod/a: {waiting: CreateContainerConfigError}}
