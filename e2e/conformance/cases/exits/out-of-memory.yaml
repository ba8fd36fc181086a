about: A container that outgrows its memory limit is killed.
node: {}
steps:
- pod:
    name: a
    restartPolicy: Never
    behavior: {usage: {memory: 1Gi}}
    containers: [{name: main, command: [sh, -c, "sleep 3; exec tail /dev/zero"], resources: {limits: {memory: 32Mi}}}]
- observe: {pod/a: Failed}
