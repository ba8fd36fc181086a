# https://github.com/kubernetes/kubernetes/pull/122292
#
# A node registers before its network is up, so it is tainted and the scheduler ignores its arrival.
# When the taint goes, 1.29 does not try a pod again that anti-affinity had kept waiting.
name: a waiting pod gets a node that was NotReady when it was added
fleet:
  pools:
  - {name: old}
  - {name: new, count: 0, timing: {networkReady: 3s}}
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: first, labels: {app: db}}
    spec: &alone
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
      containers: [{name: main, image: db}]
- wait: {get: pod/first, path: .status.phase, equals: Running}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: second, labels: {app: db}}, spec: *alone}
- wait: {events: pod/second, reason: FailedScheduling, path: .message, matches: anti-affinity, exists: true}
- scale: {pool: new, count: 1}
- wait: {get: node/new-0, path: '.status.conditions[?(@.type=="Ready")].status', equals: "True"}
# Once this pod is bound, the scheduler has seen the taint go.
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: witness}
    spec: {nodeSelector: {fauxlet.dev/pool: new}, containers: [{name: main, image: app}]}
- wait: {get: pod/witness, path: .status.phase, equals: Running}
- name: the pod is bound
  wait: {get: pod/second, path: .spec.nodeName, equals: new-0, within: 10s}
cases:
- {name: 1.29.4, kubernetes: 1.29.4, failsAt: the pod is bound}
- {name: 1.30.3, kubernetes: 1.30.3}
