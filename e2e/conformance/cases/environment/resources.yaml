about: Resources are rounded up, and a limit that is not set is the node's.
node: {}
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      resources: {requests: {cpu: 250m}, limits: {memory: 64Mi}}
      env:
      - {name: A, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
      - {name: B, valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: 1m}}}
      - {name: C, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
      - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      - {name: E, valueFrom: {resourceFieldRef: {resource: requests.ephemeral-storage}}}
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo $A $B $C $D $E
- observe: {pod/a: Succeeded}
