# https://github.com/kubernetes/kubernetes/issues/117018
#
# In a graceful shutdown, a daemon pod whose containers exit 0 ends as Succeeded. The DaemonSet
# controller of 1.25.3 replaces only pods that Failed, so the node comes back without its daemon.
name: a daemon pod is replaced after a graceful reboot
fleet:
  pools: [{name: node}]
steps:
- apply:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec: {containers: [{name: main, image: agent}]}
- wait: {get: pods, selector: app=agent, path: .status.phase, equals: Running}
- wait: {get: pods, selector: app=agent, path: .metadata.name, count: 1, save: pod}
# The finalizer keeps the pod until its last phase has been seen.
- patch: {target: "pod/${pod}", merge: {metadata: {finalizers: [example.com/witness]}}}
- name: outage
  fault: {kind: reboot, nodes: [node-0], graceful: true}
- wait: {get: "pod/${pod}", path: .status.phase, equals: Succeeded}
- wait: {fault: outage, state: recovered}
- patch: {target: "pod/${pod}", merge: {metadata: {finalizers: null}}}
- name: the pod is replaced
  wait: {get: pods, selector: app=agent, path: .metadata.name, notEquals: "${pod}", within: 10s}
- wait: {get: pods, selector: app=agent, path: .status.phase, equals: Running}
cases:
- {name: 1.25.3, kubernetes: 1.25.3, failsAt: the pod is replaced}
- {name: 1.29.4, kubernetes: 1.29.4}
