# One of three zones loses power. Its replica is started again in another zone, and the old pod
# stays Terminating until its node returns.
name: a Deployment rides out a zone outage
fleet:
  controlPlane:
    # Notice a lost node after 6 seconds, not 50, and taint lost nodes without delay.
    controllerManager: {args: [--node-monitor-period=1s, --node-monitor-grace-period=6s, --node-eviction-rate=10]}
  pools:
  - name: node
    count: 6
    capacity: {cpu: 4}
    labels: {topology.kubernetes.io/zone: [a, b, c]}
    kubelet: {leaseInterval: 1s}
invariants: all
steps:
- apply: manifests/web.yaml
- wait: {get: deployment/web, path: .status.readyReplicas, equals: 3}
- wait: {get: pods, selector: app=web, path: .spec.nodeName, exists: true, save: node}
- wait: {get: "node/${node}", path: .metadata.labels.topology\.kubernetes\.io/zone, exists: true, save: zone}

- name: outage
  fault: {kind: power-off, selector: "topology.kubernetes.io/zone=${zone}"}
- wait:
    get: nodes
    selector: topology.kubernetes.io/zone=${zone}
    path: .status.conditions[?(@.type=="Ready")].status
    equals: Unknown
    count: 2
    within: 90s
- name: the lost replica is evicted
  wait: {get: pods, selector: app=web, fields: "spec.nodeName=${node}", path: .metadata.deletionTimestamp, exists: true}
- name: and replaced
  wait: {get: pods, selector: app=web, path: '.status.conditions[?(@.type=="Ready")].status', equals: "True", count: 3}

- heal: outage
- wait: {fault: outage, state: recovered}
- name: the returning node lets go of the old pod
  wait: {get: pods, selector: app=web, count: 3}
