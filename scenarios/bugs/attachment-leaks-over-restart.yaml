# https://github.com/kubernetes/kubernetes/issues/94912
#
# A pod goes during a slow attach, while the controller manager is down. Up to PR 96617 the new one
# knows only the volumes in Nodes' statuses, so nobody detaches this one.
name: an attachment does not outlive its pod over a restart of the controller manager
fleet: {pools: [{name: node, count: 1, csiDrivers: [{delays: {attach: 8s}}]}]}
steps:
- apply: manifests/database.yaml
- wait: {get: volumeattachments, count: 1}
- name: outage
  fault: {kind: control-plane-stop, component: controllerManager}
- run: [kubectl, scale, deployment/db, --replicas=0]
- run: [kubectl, delete, "replicasets,pods", --all, --force]
- wait: {get: volumeattachments, path: .status.attached, equals: true}
- heal: outage
- wait: {fault: outage, state: recovered}
# A found attachment counts as mounted until the Node next changes, which may take five minutes.
- wait: {events: node/node-0, reason: RegisteredNode, count: 2}
- run: [kubectl, label, node, node-0, example.com/changed=yes]
- name: the volume is detached
  wait: {get: volumeattachments, count: 0, within: 45s}
cases:
- {name: 1.18.8, kubernetes: 1.18.8, failsAt: the volume is detached}
- {name: 1.21.0, kubernetes: 1.21.0}
