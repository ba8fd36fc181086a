about: A pod over its storage limit fails, even if it exits 0 on SIGTERM.
node: {}
steps:
- pod:
    name: a
    restartPolicy: Never
    behavior: {usage: {ephemeral-storage: 20Mi}}
    containers:
    - name: main
      resources: {limits: {ephemeral-storage: 10Mi}}
      command: [sh, -c, "trap 'exit 0' TERM; dd if=/dev/zero of=/big bs=1M count=20; sleep 999 & wait"]
# The kubelet removes the container before it has read the exit, so the rest of the status is left out.
- wait: {pod/a: {has: {status: {phase: Failed, reason: Evicted}}}}
- observe: {events/a: {event: Evicted}}
