{{/* The name of objects outside the release's namespace. */}}
{{- define "fauxlet.globalName" -}}
fauxlet.{{ .Release.Namespace }}.{{ .Release.Name }}
{{- end }}

{{- define "fauxlet.fleetName" -}}
{{ .Values.fleet.name | default .Release.Name }}
{{- end }}

{{- define "fauxlet.secretName" -}}
{{ .Values.existingSecret | default .Release.Name }}
{{- end }}

{{- define "fauxlet.labels" -}}
{app.kubernetes.io/name: fauxlet, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "fauxlet.metadata" -}}
{name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}, labels: {{ include "fauxlet.labels" . }}}
{{- end }}
