# The number of processes that share the fleet.
shards: 1

# A fleet file (docs/fleet.md). Its name defaults to the release's.
fleet:
  pools:
  - name: node
    count: 100

# More flags for `fauxlet run`, such as --no-taint.
extraArgs: []

# Serves `kubectl logs` and resource metrics, on port 10250 of each shard's pod.
kubeletApi: false

image:
  # Built from deploy/Dockerfile.
  repository: fauxlet
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# A Secret whose key `token` guards the HTTP API. Without one, the chart makes one.
existingSecret: ""

# With a volume, a shard that restarts resumes its nodes. Without, it removes them when it stops.
persistence:
  enabled: true
  size: 1Gi
  storageClass: ""

# Gives the shards' requests the priority levels of real kubelets.
flowSchemas: true

resources:
  requests: {cpu: 100m, memory: 128Mi}
nodeSelector: {}
tolerations: []
