# https://github.com/kubernetes/kubernetes/pull/93938
#
# When a Node was deleted, 1.18.8's scheduler forgot its pods. If the kubelet then registered again,
# the node looked empty although they still ran.
name: the scheduler remembers the pods of a Node that registers again
fleet:
  # The metrics of this feature keep an idle API server of 1.20 busy.
  controlPlane: {apiServer: {args: [--enable-priority-and-fairness=false]}}
  pools: [{name: node, capacity: {cpu: 4}}]
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: first}
    spec: &whole-node
      containers: [{name: main, image: app, resources: {requests: {cpu: "3"}}}]
- wait: {get: pod/first, path: .status.phase, equals: Running}
# Any later change to the first pod would remind the scheduler of it, so let its last one arrive.
- sleep: 2s
- fault: {kind: delete-node, nodes: [node-0]}
- wait: {get: node/node-0, exists: false}
- fault: {kind: kubelet-restart, nodes: [node-0]}
- wait: {get: node/node-0, path: '.status.conditions[?(@.type=="Ready")].status', equals: "True"}
- wait: {get: node/node-0, path: ".spec.taints[*].key", equals: node.kubernetes.io/not-ready, exists: false}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: second}, spec: *whole-node}
- wait: {events: pod/second, path: .message, matches: Insufficient cpu|Successfully assigned, exists: true}
- name: the second pod is not bound
  hold: {get: pod/second, path: .spec.nodeName, exists: false, for: 1s}
- wait: {get: pod/first, path: .status.phase, equals: Running}
cases:
- {name: 1.18.8, kubernetes: 1.18.8, failsAt: the second pod is not bound}
- {name: 1.20.1, kubernetes: 1.20.1}
