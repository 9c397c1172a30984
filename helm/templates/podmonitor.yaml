{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "tidewater.name" (list $ "") | quote }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (dict) (.labels | default dict) (include "tidewater.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "tidewater.selectorLabels" $ | nindent 6 }}
  podTargetLabels: [app.kubernetes.io/instance, app.kubernetes.io/component]
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .interval }}
{{- end }}
{{- end }}
