apiVersion: v1
kind: Service
metadata: {{ include "fauxlet.metadata" . }}
spec:
  clusterIP: None
  selector: {{ include "fauxlet.labels" . }}
  ports:
  - {name: http, port: 10280}
