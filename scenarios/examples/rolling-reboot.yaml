# Drains and reboots three nodes in turn. Each has room for one replica, so the budget is all that
# keeps the next drain from starting before the last replica is back.
name: a rolling reboot keeps within a PodDisruptionBudget
fleet:
  pools: [{name: node, count: 3, capacity: {cpu: 4}, timing: {boot: 1s}}]
  behaviors: [{match: {labels: {app: web}}, readyAfter: 1s}]
invariants: all
steps:
- apply: manifests/web.yaml
- wait: {get: pdb/web, path: .status.currentHealthy, equals: 3}
- name: two replicas are always ready
  hold:
    get: pods
    selector: app=web
    path: .status.conditions[?(@.type=="Ready")].status
    equals: "True"
    count: {atLeast: 2}
    until: all are back

- patch: {target: node/node-0, merge: &cordon {spec: {unschedulable: true}}}
- evict: {target: pods, selector: app=web, fields: spec.nodeName=node-0}
- name: the budget protects the others
  evict: {target: pods, selector: app=web, fields: spec.nodeName=node-1, refused: true}
- {name: first, fault: {kind: reboot, nodes: [node-0]}}
- wait: {fault: first, state: recovered}
- patch: {target: node/node-0, merge: &uncordon {spec: {unschedulable: false}}}

# An eviction is tried again until the budget allows it.
- patch: {target: node/node-1, merge: *cordon}
- evict: {target: pods, selector: app=web, fields: spec.nodeName=node-1}
- {name: second, fault: {kind: reboot, nodes: [node-1]}}
- wait: {fault: second, state: recovered}
- patch: {target: node/node-1, merge: *uncordon}

- patch: {target: node/node-2, merge: *cordon}
- evict: {target: pods, selector: app=web, fields: spec.nodeName=node-2}
- {name: third, fault: {kind: reboot, nodes: [node-2]}}
- wait: {fault: third, state: recovered}
- patch: {target: node/node-2, merge: *uncordon}

- name: all are back
  wait: {get: pdb/web, path: .status.currentHealthy, equals: 3}
- wait: {events: nodes, reason: Rebooted, count: 3}
