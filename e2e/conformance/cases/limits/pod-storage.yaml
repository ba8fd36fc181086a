about: A pod over the sum of its storage limits is evicted.
node: {}
steps:
- pod:
    name: a
    behavior: {usage: {ephemeral-storage: 20Mi}}
    restartPolicy: Never
    containers:
    - {name: main, resources: {limits: {ephemeral-storage: 10Mi}}, command: [sh, -c, "dd if=/dev/zero of=/big bs=1M count=20; sleep 999"]}
- observe: {pod/a: Failed}
