# Three of these pods fill a node of four CPUs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 9
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      tolerations: [{key: kwok-provider, operator: Exists}]
      containers: [{name: main, image: web, resources: {requests: {cpu: 1200m}}}]
