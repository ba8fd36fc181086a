apiVersion: v1
kind: ConfigMap
metadata: {{ include "fauxlet.metadata" . }}
data:
  fleet.yaml: |
    {{- toYaml .Values.fleet | nindent 4 }}
