{{- /* The values that --reuse-values takes from an earlier chart have no such block. */}}
{{- $policy := .Values.networkPolicy | default dict }}
{{- if dig "enabled" true $policy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "tidewater.name" (list . "") | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "tidewater.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "tidewater.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # TaskManagers exchange records on ports that they choose themselves.
    - from:
        - podSelector:
            matchLabels: {{- include "tidewater.selectorLabels" . | nindent 14 }}
    # The name follows rest.port. The number serves network plugins that know no names.
    - ports: [{port: rest, protocol: TCP}, {port: 8081, protocol: TCP}]
      from:
        {{- with $policy.operator }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - namespaceSelector: {}
          podSelector:
            matchLabels: {app.kubernetes.io/name: flink-kubernetes-operator}
        {{- end }}
    - ports: [{port: 9249, protocol: TCP}]
      {{- with $policy.metrics }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- with $policy.ingress }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
