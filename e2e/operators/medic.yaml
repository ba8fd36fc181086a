# A forced deletion on a live node.
env: [OPERATOR]
fleet: {pools: [{name: node, count: 3}]}
steps:
- start: ["${OPERATOR}", "-mended=${mended}", medic]
- chaos: {until: done}
- name: done
  apply:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: 2
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}}
cases:
- {name: buggy, vars: {mended: false}}
- {name: mended, vars: {mended: true}}
