# https://github.com/kubernetes/kubernetes/issues/118310
#
# In a graceful shutdown, a pod whose containers exit 0 ends as Succeeded. The StatefulSet controller
# of 1.25.3 replaces only pods that Failed, so that ordinal never runs again.
name: a StatefulSet's pod is replaced after a graceful reboot
fleet:
  pools: [{name: node}]
steps:
- apply:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      serviceName: db
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: main, image: db}]}
- wait: {get: pod/db-0, path: .status.phase, equals: Running}
- wait: {get: pod/db-0, path: .metadata.uid, count: 1, save: uid}
- name: outage
  fault: {kind: reboot, nodes: [node-0], graceful: true}
- wait: {fault: outage, state: recovered}
- name: the pod is replaced
  wait: {get: pod/db-0, path: .metadata.uid, notEquals: "${uid}", within: 10s}
- wait: {get: pod/db-0, path: .status.phase, equals: Running}
cases:
- {name: 1.25.3, kubernetes: 1.25.3, failsAt: the pod is replaced}
- {name: 1.29.4, kubernetes: 1.29.4}
