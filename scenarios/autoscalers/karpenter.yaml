# docs/autoscalers.md says what the variables hold. Karpenter listens on all interfaces.
name: Karpenter scales up from nothing and consolidates back
env: [KARPENTER, KARPENTER_CRDS]
fleet: {adopt: kwok}
steps:
- run: [kubectl, create, -f, "${KARPENTER_CRDS}"]
- run: [kubectl, wait, --for=condition=Established, --timeout=1m, crd, --all]
- apply:
  - {apiVersion: karpenter.kwok.sh/v1alpha1, kind: KWOKNodeClass, metadata: {name: default}}
  - apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: default}
    spec:
      disruption: {consolidateAfter: 0s, budgets: [{nodes: 100%}]}
      template:
        spec:
          nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}
          requirements:
          - {key: kubernetes.io/os, operator: In, values: [linux]}
          - {key: karpenter.kwok.sh/instance-cpu, operator: In, values: ["4"]}
- start: ["${KARPENTER}", --disable-leader-election, --metrics-port=0, --health-probe-port=0]
- apply: manifests/web.yaml
- name: three nodes take nine pods
  wait: {get: deployment/web, path: .status.readyReplicas, equals: 9, within: 3m}
- wait: {get: nodes, path: .metadata.labels.karpenter\.sh/initialized, equals: true, count: 3}
- wait: {get: nodes, path: .metadata.name, exists: true, save: node}
- name: outage
  fault: {kind: reboot, nodes: ["${node}"]}
- wait: {fault: outage, state: recovered}
- wait: {get: pods, path: ".status.containerStatuses[0].restartCount", equals: 1, count: 3}
- patch: {target: deployment/web, merge: {spec: {replicas: 3}}}
- name: one node is left
  wait: {get: nodes, count: 1, within: 5m}
- wait: {get: pods, path: .status.phase, equals: Running, count: 3, within: 1m}
- delete: deployment/web
- name: none is left
  wait: {get: nodes, count: 0, within: 3m}
- wait: {get: nodeclaims, count: 0, neverSeen: true}
