{{- if .Values.flowSchemas }}
{{- $account := dict "name" .Release.Name "namespace" .Release.Namespace | toJson }}
# As system-node-high and system-nodes do for kubelets, so that Leases never queue behind pods.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ include "fauxlet.globalName" . }}.leases
  labels: {{ include "fauxlet.labels" . }}
spec:
  matchingPrecedence: 400
  priorityLevelConfiguration: {name: node-high}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {{ $account }}}]
    resourceRules:
    - {apiGroups: [coordination.k8s.io], resources: [leases], namespaces: [kube-node-lease], verbs: ["*"]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ include "fauxlet.globalName" . }}.rest
  labels: {{ include "fauxlet.labels" . }}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: system}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {{ $account }}}]
    resourceRules:
    - {apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true, verbs: ["*"]}
{{- end }}
