# https://github.com/kubernetes/kubernetes/issues/123775
#
# 1.30 calls a Job Failed while its other pods still run and hold their resources. From 1.31 it is
# only a FailureTarget until the last of them has ended.
name: a Job fails only once its pods have stopped
fleet:
  pools: [{name: node}]
  behaviors: [{match: {labels: {job-name: train}}, stopAfter: 1h}]
steps:
- apply:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: train}
    spec:
      parallelism: 3
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 3600
          containers: [{name: main, image: trainer}]
- wait: {get: pods, selector: job-name=train, path: .status.phase, equals: Running, count: 3}
- wait: {get: pods, selector: job-name=train, path: .metadata.name, exists: true, save: victim}
- fault: {kind: container-exit, nodes: [node-0], pod: "${victim}", exitCode: 1}
- wait: {get: pods, selector: job-name=train, path: .metadata.deletionTimestamp, count: 2}
- wait: {get: job/train, path: .status.conditions, exists: true}
- name: not yet Failed
  hold: {get: job/train, path: ".status.conditions[*].type", equals: [FailureTarget], for: 2s}
- fault: {kind: container-exit, nodes: [node-0], labels: {job-name: train}, exitCode: 143}
- wait: {get: job/train, path: ".status.conditions[*].type", equals: [FailureTarget, Failed]}
cases:
- {name: 1.30.3, kubernetes: 1.30.3, failsAt: not yet Failed}
- {name: 1.31.4, kubernetes: 1.31.4}
