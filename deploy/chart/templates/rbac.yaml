{{- $rules := .Files.Get "rules.yaml" | fromYaml }}
{{- if .Values.kubeletApi }}{{ $_ := set $rules "cluster" (concat $rules.cluster $rules.kubeletApi) }}{{ end }}
{{- if contains "\"staticPods\":" (toJson .Values.fleet) }}{{ $_ := set $rules "cluster" (concat $rules.cluster $rules.staticPods) }}{{ end }}
{{- if regexMatch "\"csiDrivers\":|\"defaultStorageClass\":true" (toJson .Values.fleet) }}{{ $_ := set $rules "cluster" (concat $rules.cluster $rules.volumes) }}{{ end }}
{{- $name := include "fauxlet.globalName" . }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ include "fauxlet.metadata" . }}
{{- range $scope, $kind := dict "cluster" "ClusterRole" "kube-node-lease" "Role" }}
{{- $metadata := dict "name" $name "labels" (include "fauxlet.labels" $ | fromYaml) }}
{{- if eq $kind "Role" }}{{ $_ := set $metadata "namespace" $scope }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{- get $rules $scope | toYaml | nindent 0 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: {{ quote $.Release.Name }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
