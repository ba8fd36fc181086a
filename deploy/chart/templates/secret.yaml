{{- if not .Values.existingSecret }}
{{- /* An upgrade keeps the token, since old and new shards must agree on it. */}}
{{- $kept := lookup "v1" "Secret" .Release.Namespace .Release.Name | dig "data" "token" "" }}
apiVersion: v1
kind: Secret
metadata: {{ include "fauxlet.metadata" . }}
data:
  token: {{ $kept | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}
