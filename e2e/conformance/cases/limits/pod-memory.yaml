about: A container is killed for its pod's memory limit too.
node: {}
steps:
- pod:
    name: a
    restartPolicy: Never
    behavior: {usage: {memory: 1Gi}}
    resources: {limits: {memory: 64Mi}}
    containers: [{name: main, command: [sh, -c, "sleep 3; exec tail /dev/zero"]}]
- observe: {pod/a: Failed}
