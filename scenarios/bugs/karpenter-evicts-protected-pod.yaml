# https://github.com/kubernetes-sigs/karpenter/pull/1180
#
# Karpenter picks empty nodes, waits 15 s and looks again. A do-not-disrupt pod that lands meanwhile
# takes its node off the second list, so v0.36.0 finds no objection and deletes the node.
#
# docs/autoscalers.md says what the variables hold. Karpenter listens on all interfaces.
name: a do-not-disrupt pod that lands during a consolidation stays
env: [KARPENTER_V0_36_0, KARPENTER_V0_36_1, KARPENTER_V0_36_CRDS]
fleet: {adopt: kwok}
steps:
- run: [kubectl, create, -f, "${KARPENTER_V0_36_CRDS}"]
- run: [kubectl, wait, --for=condition=Established, --timeout=1m, crd, --all]
- apply:
    apiVersion: karpenter.sh/v1beta1
    kind: NodePool
    metadata: {name: race}
    spec:
      disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: Never}
      template:
        spec:
          nodeClassRef: {name: unused}
          requirements:
          - {key: kubernetes.io/os, operator: In, values: [linux]}
          - {key: kubernetes.io/arch, operator: In, values: [amd64]}
- name: karpenter
  start:
    command: ["${controller}", --leader-elect=false, --log-level=debug, "--metrics-port=${port}", --health-probe-port=0]
    env: {SYSTEM_NAMESPACE: kube-system}
# This pod causes a node, which is no candidate for as long as the pod is there.
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: first, annotations: &protection {karpenter.sh/do-not-disrupt: "true"}}
    spec: {containers: &app [{name: main, image: app}]}
- wait: {get: pod/first, path: .status.phase, equals: Running, within: 5m}
- wait: {get: pod/first, path: .spec.nodeName, exists: true, save: node}
- delete: pod/first
- name: Karpenter has picked the empty node
  run: >-
    until kubectl get --raw /metrics --server http://127.0.0.1:${port}
    | grep 'eligible_nodes.consolidation_type="empty".* 1$'; do sleep 1; done
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: protected, annotations: *protection}
    spec: {nodeName: "${node}", containers: *app}
- wait: {get: pod/protected, path: .status.phase, equals: Running}
- name: Karpenter decides
  wait: {output: karpenter, matches: 'abandoning empty node consolidation|terminating 1 nodes \(0 pods\)', within: 1m}
- name: the pod stays
  hold: {get: pod/protected, path: .status.phase, equals: Running, for: 20s}
- wait: {output: karpenter, matches: abandoning empty node consolidation}
cases:
- {name: v0.36.0, vars: {controller: "${KARPENTER_V0_36_0}", port: 18360}, failsAt: the pod stays}
- {name: v0.36.1, vars: {controller: "${KARPENTER_V0_36_1}", port: 18361}}
