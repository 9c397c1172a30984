{{- if .Values.savepoints.take }}
apiVersion: flink.apache.org/v1beta1
kind: FlinkStateSnapshot
metadata:
  name: {{ include "tidewater.savepointName" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "tidewater.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  backoffLimit: 3
  jobReference:
    kind: FlinkDeployment
    name: {{ include "tidewater.jobName" (list . "live") | quote }}
  savepoint:
    formatType: CANONICAL
    alreadyExists: false
    disposeOnDelete: false
{{- end }}
