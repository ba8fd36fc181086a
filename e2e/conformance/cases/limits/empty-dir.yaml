about: So is one whose emptyDir is over its size limit.
node: {}
steps:
- pod:
    name: a
    behavior: {usage: {ephemeral-storage: 20Mi}}
    restartPolicy: Never
    volumes: [{name: data, emptyDir: {sizeLimit: 10Mi}}]
    containers:
    - {name: main, volumeMounts: [{name: data, mountPath: /data}], command: [sh, -c, "dd if=/dev/zero of=/data/big bs=1M count=20; sleep 999"]}
- observe: {pod/a: Failed}
