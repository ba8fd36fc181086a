# https://github.com/kubernetes/kubernetes/pull/95130
#
# A pod that names a deleted Node leaves an entry without a Node in the scheduler's cache. 1.18.8
# counts it, finds that its snapshot does not add up, and fails the next pod.
name: the scheduler survives a pod on a deleted Node
fleet:
  # The metrics of this feature keep an idle API server of 1.20 busy.
  controlPlane: {apiServer: {args: [--enable-priority-and-fairness=false]}}
  pools: [{name: node, count: 3}]
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: first}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-0}
      containers: &app [{name: main, image: app}]
- wait: {get: pod/first, path: .status.phase, equals: Running}
- fault: {kind: delete-node, nodes: [node-2]}
- wait: {get: node/node-2, exists: false}
# The scheduler watches Nodes and pods apart, and gives no sign of having seen the deletion.
# A pod that made it say so would renew its snapshot, and hide the bug.
- sleep: 6s
- apply: {apiVersion: v1, kind: Pod, metadata: {name: orphan}, spec: {nodeName: node-2, containers: *app}}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: newcomer}, spec: {containers: *app}}
- wait: {events: pod/newcomer, reason: Scheduled, exists: true}
- name: the snapshot is consistent
  hold: {events: pod/newcomer, path: .message, notMatches: snapshot state is not consistent, for: 1s}
cases:
- {name: 1.18.8, kubernetes: 1.18.8, failsAt: the snapshot is consistent}
- {name: 1.20.1, kubernetes: 1.20.1}
