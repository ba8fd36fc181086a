about: So is one in which a single container is over its own.
node: {}
steps:
- pod:
    name: a
    behavior: {containers: {main: {usage: {ephemeral-storage: 2Mi}}}}
    restartPolicy: Never
    containers:
    - {name: main, resources: {limits: {ephemeral-storage: 1Mi}}, command: [sh, -c, "seq 50000; sleep 999"]}
    - {name: other, resources: {limits: {ephemeral-storage: 1Gi}}, command: [sleep, "999"]}
# A kubelet removes the containers, at times before it has read their exits, so their statuses are left out.
- wait:
    pod/a:
      has:
        status: {phase: Failed, reason: Evicted, message: 'Container main exceeded its local ephemeral storage limit "1Mi". '}
- observe: {events/a: {event: Evicted}}
