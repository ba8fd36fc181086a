# https://github.com/kubernetes/kubernetes/pull/95130
#
# In 1.18.9 and 1.19.0 to 1.19.2, deleting a Node before its pods corrupted the scheduler's
# snapshot. conda-forge has none of those releases. The two below lie on either side of the
# regression, and both must be clean. scheduler-pod-on-deleted-node.yaml does reach the error.
name: the scheduler survives a Node that goes before its pods
fleet:
  # The metrics of this feature keep an idle API server of 1.20 busy.
  controlPlane: {apiServer: {args: [--enable-priority-and-fairness=false]}}
  pools: [{name: node, count: 3}]
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: resident, finalizers: [example.com/keep]}  # against the collector of orphans
    spec:
      nodeSelector: {kubernetes.io/hostname: node-2}
      containers: &app [{name: main, image: app}]
- wait: {get: pod/resident, path: .status.phase, equals: Running}
- fault: {kind: delete-node, nodes: [node-2]}
- wait: {get: node/node-2, exists: false}
# The scheduler watches Nodes and pods apart, and gives no sign of having seen the deletion.
- sleep: 2s
- apply: {apiVersion: v1, kind: Pod, metadata: {name: newcomer}, spec: {containers: *app}}
- wait: {events: pod/newcomer, reason: Scheduled, exists: true}
- name: the snapshot is consistent
  hold: {events: pod/newcomer, path: .message, notMatches: snapshot state is not consistent, for: 1s}
- wait: {get: pod/resident, path: .spec.nodeName, equals: node-2}
cases:
- {name: 1.18.8, kubernetes: 1.18.8}
- {name: 1.20.1, kubernetes: 1.20.1}
