# kubernetes-replicator logs a write that fails, and does not try it again. The copy is missing, or
# stale, until its source changes or the next resync comes, which by default takes 30 minutes.
#
# REPLICATOR names a build of v2.12.4.
name: a copy is made although one write fails
env: [REPLICATOR]
fleet:
  pools: [{name: node}]
steps:
- name: replicator
  start: ["${REPLICATOR}", -kubeconfig, "${kubeconfig}", -status-addr, "127.0.0.1:0", -resync-period, "${resync}"]
- apply:
  - {apiVersion: v1, kind: Namespace, metadata: {name: team-a}}
  - {apiVersion: v1, kind: Secret, metadata: {name: shared, annotations: {replicator.v1.mittwald.de/replicate-to: "team-.*"}}}
- wait: {get: secret/shared, namespace: team-a, exists: true}
- fault: {kind: write-error, program: replicator, objects: secrets, verb: create, times: 1}
- apply: {apiVersion: v1, kind: Namespace, metadata: {name: team-b}}
- name: the copy comes
  wait: {get: secret/shared, namespace: team-b, exists: true, neverSeen: true, within: 15s}
cases:
- {name: by default, vars: {resync: 30m}, failsAt: the copy comes}
- {name: with a quick resync, vars: {resync: 5s}}
