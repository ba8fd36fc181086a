# What `fauxlet explore` runs when it has no file. A trial has some of the workloads, and does some
# of their operations and of the cluster's. Each pod has its workload's name as the label `app`.
# `since` is a minor version of Kubernetes. NODE stands for a node, drawn each time.
scenario:
  fleet:
    pools:
    - {name: node, count: 4, topology: [{label: topology.kubernetes.io/zone, size: 2}], capacity: {cpu: 4}, devicePlugins: [{count: 2}]}
    - {name: spare, count: 0, capacity: {cpu: 4}, timing: {networkReady: 2s}}
    behaviors:
    - {match: {image: brief}, runFor: 1s..6s}
    - {match: {image: slow}, readyAfter: 1s, stopAfter: 3s}
    - {match: {image: abrupt}, stopExitCode: 143}
  steps:
  - chaos: {for: 1s}

# Laid over the first pool from 1.34 on.
withClaims:
  draDrivers:
  - name: gpu.example.com
    devices:
    - {name: gpu, count: 2}
    - {name: worn, count: 1, taints: [{key: example.com/worn, effect: NoExecute}]}

operations:
  cordon: [patch: {target: node/NODE, merge: {spec: {unschedulable: true}}}]
  taint:
  - patch: {target: node/NODE, merge: {spec: {taints: [{key: example.com/repair, effect: NoExecute}]}}}
  - sleep: 1s
  - patch: {target: node/NODE, merge: {spec: {taints: []}}}
  label: [patch: {target: node/NODE, merge: {metadata: {labels: {example.com/tier: gold}}}}]
  grow: [scale: {pool: spare, count: 1}, sleep: 2s]
  grow-and-shrink: [scale: {pool: spare, count: 2}, sleep: 3s, scale: {pool: spare, count: 0}]

# Each workload also has: being scaled, if it has `scales`; being edited; losing its pods; having a node drained; and being deleted, and made again.
workloads:
  web:
    scales: [1, 4, 7]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec: {replicas: 5, template: {spec: {containers: [{name: main, image: abrupt}]}}}
    - &service {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
    - {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 2}}
  api:
    scales: [0, 2, 6]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        replicas: 4
        template:
          spec:
            topologySpreadConstraints:
            - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: api}}}
            containers: [{name: main, image: slow, resources: {requests: {cpu: 100m}}}]
    - *service
  database:
    scales: [0, 1, 3]
    objects:
    - apiVersion: apps/v1
      kind: StatefulSet
      spec:
        replicas: 2
        serviceName: database
        template: {spec: {containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]}}
        volumeClaimTemplates:
        - {metadata: {name: data}, spec: &volume {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    - {apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 5432}]}}
  files:
    scales: [0, 1]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        strategy: {type: Recreate}
        template:
          spec:
            volumes: [{name: data, persistentVolumeClaim: {claimName: files}}]
            containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
    - {apiVersion: v1, kind: PersistentVolumeClaim, spec: *volume}
  agent:
    objects:
    - {apiVersion: apps/v1, kind: DaemonSet, spec: {template: {spec: {containers: [{name: main, image: app}]}}}}
  batch:
    objects:
    - apiVersion: batch/v1
      kind: Job
      spec: {parallelism: 3, completions: 5, template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: brief}]}}}
  training:
    objects:
    - apiVersion: batch/v1
      kind: Job
      spec:
        parallelism: 3
        backoffLimit: 0
        template: {spec: {restartPolicy: Never, containers: [{name: main, image: slow, resources: {limits: {nvidia.com/gpu: "1"}}}]}}
  shards:
    since: 22
    objects:
    - apiVersion: batch/v1
      kind: Job
      spec: {completionMode: Indexed, parallelism: 3, completions: 3, template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}
  filler:
    scales: [3, 6]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec: {replicas: 5, template: {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: "3"}}}]}}}
  urgent:
    scales: [0, 3]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec: {replicas: 1, template: {spec: {priorityClassName: urgent, containers: [{name: main, image: app, resources: {requests: {cpu: "2"}}}]}}}
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000}
  loner:
    scales: [3, 6]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        replicas: 5
        template:
          spec:
            affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: loner}}, topologyKey: kubernetes.io/hostname}]}}
            containers: [{name: main, image: app}]
  picky:
    scales: [1, 3]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        replicas: 2
        template:
          spec:
            affinity:
              podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: picky}}, topologyKey: kubernetes.io/hostname}]}
              nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [matchExpressions: [{key: example.com/tier, operator: Exists}]]}}
            containers: [{name: main, image: app}]
  inference:
    since: 34
    scales: [1, 5, 9]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec:
        replicas: 3
        template: {spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: inference}], containers: [&user {name: main, image: app, resources: {claims: [{name: gpu}]}}]}}
    - apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      spec: {spec: &claim {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
  notebooks:
    since: 34
    objects:
    - apiVersion: batch/v1
      kind: Job
      spec: {parallelism: 2, template: {spec: {restartPolicy: Never, resourceClaims: [{name: gpu, resourceClaimName: notebooks}], containers: [{<<: *user, image: brief}]}}}
    - {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: *claim}
  scavenger:
    since: 34
    scales: [1, 4]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      spec: {replicas: 2, template: {spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: scavenger}], containers: [*user]}}}
    - apiVersion: resource.k8s.io/v1
      kind: ResourceClaimTemplate
      spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com, count: 3, tolerations: [{key: example.com/worn, operator: Exists}]}}]}}}
