# https://github.com/kubernetes/kubernetes/issues/106710
#
# An unmount keeps failing on a healthy node. After six minutes, which nothing can shorten, 1.24
# detaches the volume all the same. From PR 110721 on, that happens only to nodes that are not Ready.
name: a volume stays attached while a healthy node has it mounted
fleet: {pools: [{name: node, count: 1}]}
steps:
- apply: manifests/database.yaml
- wait: {get: deployment/db, path: .status.readyReplicas, equals: 1}
- fault: {kind: plugin-error, nodes: [node-0], rpc: NodeUnpublishVolume}
- run: [kubectl, scale, deployment/db, --replicas=0]
- run: [kubectl, delete, pods, --all, --force]
- wait: {calls: NodeUnpublishVolume, atLeast: 1}
- name: it is not detached
  hold: {get: volumeattachments, path: .status.attached, equals: true, count: 1, for: 6m30s}
cases:
- {name: 1.24.3, kubernetes: 1.24.3, failsAt: it is not detached}
- {name: 1.25.3, kubernetes: 1.25.3}
