# docs/autoscalers.md says what the variable holds.
name: cluster-autoscaler scales up from nothing and back down
env: [CLUSTER_AUTOSCALER]
fleet: {adopt: kwok}
steps:
- apply:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: kwok-provider-config}
    data:
      config: |
        apiVersion: v1alpha1
        readNodesFrom: configmap
        configmap: {name: templates}
        nodegroups: {fromNodeLabelKey: group}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: templates}
    data:
      templates: |
        apiVersion: v1
        kind: List
        items:
        - apiVersion: v1
          kind: Node
          metadata:
            name: template
            labels: {group: small, kubernetes.io/os: linux, kubernetes.io/hostname: template}
            annotations: {cluster-autoscaler.kwok.nodegroup/name: small}
          spec: {podCIDR: 10.244.2.0/24}
          status:
            capacity: {cpu: 4, memory: 16Gi, pods: 110}
            allocatable: {cpu: 4, memory: 16Gi, pods: 110}
- start:
    command:
    - ${CLUSTER_AUTOSCALER}
    - --cloud-provider=kwok
    - --kubeconfig=${kubeconfig}
    - --address=127.0.0.1:0
    - --leader-elect=false
    - --scan-interval=2s
    - --scale-down-delay-after-add=5s
    - --scale-down-unneeded-time=5s
    - --scale-down-utilization-threshold=0.7
    - --unremovable-node-recheck-timeout=5s
    env: {KWOK_PROVIDER_MODE: local, POD_NAMESPACE: "${namespace}"}
- apply: manifests/web.yaml
- name: three nodes take nine pods
  wait: {get: deployment/web, path: .status.readyReplicas, equals: 9, within: 3m}
- wait: {get: nodes, count: 3, within: 2m}
- patch: {target: deployment/web, merge: {spec: {replicas: 3}}}
- name: one node is left
  wait: {get: nodes, count: 1, within: 5m}
- wait: {get: pods, path: .status.phase, equals: Running, count: 3, within: 1m}
- delete: deployment/web
- name: none is left
  wait: {get: nodes, count: 0, within: 3m}
