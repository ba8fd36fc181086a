apiVersion: apps/v1
kind: StatefulSet
metadata: {{ include "fauxlet.metadata" . }}
spec:
  replicas: {{ .Values.shards }}
  serviceName: {{ quote .Release.Name }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{ include "fauxlet.labels" . }}
  template:
    metadata:
      labels: {{ include "fauxlet.labels" . }}
      annotations:
        checksum/fleet: {{ toYaml .Values.fleet | sha256sum | quote }}
    spec:
      serviceAccountName: {{ quote .Release.Name }}
      enableServiceLinks: false
      # Removing thousands of nodes takes a while.
      terminationGracePeriodSeconds: 300
      # On a fake node a shard would look Ready and do nothing.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: fauxlet.dev/fleet, operator: DoesNotExist}
              - {key: kwok.x-k8s.io/node, operator: DoesNotExist}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: fauxlet
        image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - run
        - --file=/etc/fauxlet/fleet.yaml
        - --name={{ include "fauxlet.fleetName" . }}
        - --shard=$(INDEX)/{{ .Values.shards }}
        - --listen=0.0.0.0:10280
        - --advertise=$(POD_IP)
        {{- if .Values.kubeletApi }}
        - --kubelet-api=$(POD_IP)
        {{- end }}
        {{- if .Values.persistence.enabled }}
        - --dir=/data/fleet
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - name: INDEX
          valueFrom:
            fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: FAUXLET_TOKEN
          valueFrom:
            secretKeyRef: {name: {{ include "fauxlet.secretName" . | quote }}, key: token}
        ports:
        - {name: http, containerPort: 10280}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 5
          timeoutSeconds: 5
        resources: {{ toJson .Values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: fleet, mountPath: /etc/fauxlet, readOnly: true}
        - {name: tmp, mountPath: /tmp}
        {{- if .Values.persistence.enabled }}
        - {name: data, mountPath: /data}
        {{- end }}
      volumes:
      - name: fleet
        configMap: {name: {{ quote .Release.Name }}}
      - name: tmp
        emptyDir: {}
  {{- with .Values.persistence }}
  {{- if .enabled }}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ quote .size }}}
  {{- end }}
  {{- end }}
