# https://github.com/kubernetes/kubernetes/issues/139428
#
# While a Job waits to replace failed pods, its controller writes `active: 0` although another pod is
# ready. The API server refuses that, so the status stands still until the back-off ends.
name: a Job counts its failed pods while another runs
fleet:
  pools: [{name: node}]
steps:
- apply:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: shards}
    spec:
      completionMode: Indexed
      completions: 3
      parallelism: 3
      template: {spec: {containers: [{name: main, image: app}], restartPolicy: Never}}
- wait: {get: job/shards, path: .status.ready, equals: 3}
# Two failures make a back-off of 20 s.
- fault: {kind: container-exit, nodes: [node-0], labels: "batch.kubernetes.io/job-completion-index in (0,1)"}
- name: they are counted
  wait: {get: job/shards, path: .status.failed, equals: 2, neverSeen: true, within: 12s}
cases:
- {name: 1.31.4, kubernetes: 1.31.4}
- {name: 1.34.3, kubernetes: 1.34.3, failsAt: they are counted}
