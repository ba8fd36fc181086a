# Ten pods on fake nodes, with a GPU each.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  replicas: 10
  selector:
    matchLabels: {app: example}
  template:
    metadata:
      labels: {app: example}
    spec:
      nodeSelector: {fauxlet.dev/fleet: default}
      tolerations:
      - {key: fauxlet.dev/node, value: fake, effect: NoSchedule}
      containers:
      - name: main
        image: example.com/trainer:1
        resources:
          limits: {nvidia.com/gpu: 1}
