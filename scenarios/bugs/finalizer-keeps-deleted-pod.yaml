# https://github.com/kubernetes-sigs/kwok/issues/925
#
# A kubelet stops a deleted pod but leaves other people's finalizers alone. On the reporter's
# simulated nodes such a pod vanished at once.
name: a deleted pod with a finalizer stops, and stays
fleet:
  pools: [{name: node}]
steps:
- apply:
    apiVersion: v1
    kind: Pod
    metadata: {name: guarded, finalizers: [example.com/guard]}
    spec: {containers: [{name: main, image: app}]}
- wait: {get: pod/guarded, path: .status.phase, equals: Running}
- delete: pod/guarded
- wait: {get: pod/guarded, path: .status.phase, equals: Succeeded}
- name: the kubelet has done its part
  wait: {get: pod/guarded, path: .metadata.deletionGracePeriodSeconds, equals: 0}
- name: the pod stays
  hold: {get: pod/guarded, path: .metadata.finalizers, equals: [example.com/guard], for: 2s}
- patch: {target: pod/guarded, merge: {metadata: {finalizers: null}}}
- wait: {get: pod/guarded, exists: false}
