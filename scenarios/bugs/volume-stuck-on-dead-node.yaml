# https://github.com/kubernetes/kubernetes/issues/62061
#
# The pod of a dead node stays Terminating, so its volume stays attached and the replacement gets a
# Multi-Attach error. From PR 108486 on, the out-of-service taint frees both.
name: a volume leaves a dead node that is marked out of service
fleet:
  controlPlane:
    controllerManager: {args: [--node-monitor-period=1s, --node-monitor-grace-period=6s, --node-eviction-rate=10]}
  pools: [{name: node, count: 2, kubelet: {leaseInterval: 1s}}]
steps:
- apply: manifests/database.yaml
- wait: {get: deployment/db, path: .status.readyReplicas, equals: 1}
- wait: {get: pods, path: .spec.nodeName, exists: true, save: node}
- fault: {kind: power-off, nodes: ["${node}"]}
- wait: {events: pods, reason: FailedAttachVolume, path: .message, matches: Multi-Attach, within: 90s}
- run: [kubectl, taint, node, "${node}", "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"]
- name: the replacement runs
  wait: {get: pods, fields: "spec.nodeName!=${node}", path: .status.phase, equals: Running, within: 90s}
cases:
- {name: 1.23.6, kubernetes: 1.23.6, failsAt: the replacement runs}
- {name: 1.29.4, kubernetes: 1.29.4}
