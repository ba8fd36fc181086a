# https://github.com/mittwald/kubernetes-replicator/issues/357
#
# kubernetes-replicator deletes a Secret's copies only when it sees the Secret go. One that goes while
# it is down leaves them for good.
#
# REPLICATOR names a build of v2.12.4.
name: the copies of a Secret go with it
env: [REPLICATOR]
fleet:
  pools: [{name: node}]
steps:
- name: replicator
  start: ["${REPLICATOR}", -kubeconfig, "${kubeconfig}", -status-addr, "127.0.0.1:0"]
- apply:
  - {apiVersion: v1, kind: Namespace, metadata: {name: team}}
  - {apiVersion: v1, kind: Secret, metadata: {name: shared, annotations: {replicator.v1.mittwald.de/replicate-to: team}}}
- wait: {get: secret/shared, namespace: team, exists: true}
- name: outage
  fault: {kind: program-kill, program: replicator}
- delete: secret/shared
- heal: outage
# It is at work again.
- apply: {apiVersion: v1, kind: Secret, metadata: {name: later, annotations: {replicator.v1.mittwald.de/replicate-to: team}}}
- wait: {get: secret/later, namespace: team, exists: true}
- name: the copy goes
  wait: {get: secret/shared, namespace: team, exists: false, within: 15s}
cases:
- {name: v2.12.4, failsAt: the copy goes}
