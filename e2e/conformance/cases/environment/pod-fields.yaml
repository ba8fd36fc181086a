about: The downward API as variables.
steps:
- pod:
    name: a
    restartPolicy: Never
    metadata: {labels: {app: web}, annotations: {example.com/rank: "3"}}
    containers:
    - name: main
      env:
      - {name: A, valueFrom: {fieldRef: {fieldPath: "metadata.name"}}}
      - {name: B, valueFrom: {fieldRef: {fieldPath: "metadata.namespace"}}}
      - {name: C, valueFrom: {fieldRef: {fieldPath: "spec.nodeName"}}}
      - {name: D, valueFrom: {fieldRef: {fieldPath: "spec.serviceAccountName"}}}
      - {name: E, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
      - {name: F, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['example.com/rank']"}}}
      - {name: G, valueFrom: {fieldRef: {fieldPath: "status.podIP"}}}
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo $A $B $C $D $E $F
        [ "$G" = "$(hostname -i)" ] && echo same address
- observe: {pod/a: Succeeded}
