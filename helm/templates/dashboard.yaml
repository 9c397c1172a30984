{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
{{- /* Grafana's sidecar puts all releases' files into one folder, so each needs its own name and uid. */}}
{{- $release := print $.Release.Namespace "/" $.Release.Name }}
{{- $uid := print "tidewater-" (sha256sum $release | trunc 16) }}
{{- $dashboard := $.Files.Get "files/dashboard.json" | mustFromJson }}
{{- $_ := set $dashboard "uid" $uid }}
{{- $_ := set $dashboard "title" (print "Tidewater " $release) }}
{{- $constants := dict "namespace" $.Release.Namespace "release" $.Release.Name }}
{{- range $variable := $dashboard.templating.list }}
  {{- with get $constants $variable.name }}
    {{- $_ := mergeOverwrite $variable (dict "type" "constant" "query" . "hide" 2) }}
  {{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tidewater.name" (list $ "dashboard") | quote }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (dict) (.labels | default dict) (include "tidewater.labels" $ | fromYaml) | toYaml | nindent 4 }}
data:
  {{ $uid }}.json: {{ toRawJson $dashboard | toJson }}
{{- end }}
{{- end }}
