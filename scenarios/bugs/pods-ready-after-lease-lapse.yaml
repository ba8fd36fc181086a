# https://github.com/kubernetes-sigs/kwok/issues/1464
#
# When a node's lease lapses, the node controller marks its pods not ready. Only the kubelet sets
# them ready again, which the reporter's simulated nodes never did.
name: pods turn Ready again when their node returns
fleet:
  controlPlane:
    controllerManager: {args: [--node-monitor-period=1s, --node-monitor-grace-period=6s]}
  pools: [{name: node, count: 2, kubelet: {leaseInterval: 1s, timeScale: 10}}]
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: {nodeName: node-0, containers: [{name: main, image: web}]}
- wait: {get: pod/web, path: &ready '.status.conditions[?(@.type=="Ready")].status', equals: "True"}
- name: cut
  fault: {kind: partition, nodes: [node-0]}
- wait: {get: node/node-0, path: *ready, equals: Unknown, within: 90s}
- wait: {get: pod/web, path: *ready, equals: "False"}
- heal: cut
- wait: {get: node/node-0, path: *ready, equals: "True"}
- name: the pod is Ready again
  wait: {get: pod/web, path: *ready, equals: "True"}
- wait: {get: pod/web, path: ".status.containerStatuses[0].restartCount", equals: 0}
