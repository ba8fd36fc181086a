# Fails, by the bug in failover.sh, which only the last two faults together bring out.
name: the database keeps a leader
fleet:
  pools: [{name: node, count: 3, devicePlugins: [{count: 2}], kubelet: {timeScale: 10}}]
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: leader}}
- repeat:
    times: 2
    steps:
    - apply:
        apiVersion: v1
        kind: Pod
        metadata: {name: "db-${index}"}
        spec:
          nodeSelector: {kubernetes.io/hostname: "node-${index}"}
          containers: [{name: main, image: db, resources: {limits: {nvidia.com/gpu: 1, cpu: 2}}}]
- wait: &ready {get: pods, path: '.status.conditions[?(@.type=="Ready")].status', equals: "True", count: 2}
- start: [./failover.sh]
- wait: {get: configmap/leader, path: .data.pod, equals: db-0}
- name: first
  fault: {kind: gpu-xid, xid: 79, nodes: [node-0]}
- wait: {get: configmap/leader, path: .data.pod, equals: db-1}
- heal: first
- wait: {fault: first, state: recovered}
- wait: *ready
- name: second
  fault: {kind: reboot, nodes: [node-2], for: 1s}
- wait: {fault: second, state: recovered}
- name: third
  fault: {kind: gpu-xid, xid: 79, nodes: [node-0]}
- wait: {get: pod/db-0, path: '.status.conditions[?(@.type=="Ready")].status', equals: "False"}
- name: fourth
  fault: {kind: gpu-xid, xid: 48, nodes: [node-1]}
- wait: {get: configmap/leader, path: .data.pod, notEquals: db-1}
- heal: third
- heal: fourth
- wait: *ready
- name: there is a leader
  wait: {get: configmap/leader, path: .data.pod, matches: ^db-, within: 2s}
