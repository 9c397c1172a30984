{{- with .Values.monitoring }}
{{- if .rules.enabled }}
{{- /* The labels that the PodMonitor gives. Both names are DNS names, so they need no escapes. */}}
{{- $release := printf "namespace=%q,app_kubernetes_io_instance=%q" $.Release.Namespace $.Release.Name }}
{{- $text := $.Files.Get "files/alerts.yaml" | replace "${release}" $release }}
{{- $isMet := dict }}
{{- range $job := list "live" "repair" "maintain" }}
  {{- $text = replace (printf "${%s}" $job) (printf "%s,app_kubernetes_io_component=%q" $release $job) $text }}
  {{- $isOn := has $job (include "tidewater.jobs" $ | splitList " ") }}
  {{- $_ := set $isMet $job (and $isOn (ne (get $.Values $job).state "suspended")) }}
{{- end }}
{{- range $name, $value := omit .alerts "disabled" }}
  {{- $text = replace (printf "${%s}" $name) (toRawJson $value) $text }}
  {{- $_ := set $isMet $name (gt (float64 $value) 0.0) }}
{{- end }}
{{- /* Prometheus takes annotations for templates. */}}
{{- $runbooks := .runbookUrl | default "docs/runbooks" | trimSuffix "/" | replace "{" "%7B" | replace "}" "%7D" }}
{{- $disabled := .alerts.disabled | default list }}
{{- $unknown := $disabled }}
{{- $rules := list }}
{{- range fromYamlArray $text }}
  {{- $unknown = without $unknown .alert }}
  {{- if and (not (has .alert $disabled)) (or (not .needs) (get $isMet .needs)) }}
    {{- $rule := pick . "alert" "expr" "for" }}
    {{- $_ := set $rule "labels" (dict "severity" .severity "namespace" $.Release.Namespace "release" $.Release.Name) }}
    {{- $_ := set $rule "annotations" (dict "summary" .summary "runbook_url" (print $runbooks "/" .runbook)) }}
    {{- $rules = append $rules $rule }}
  {{- end }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "monitoring.alerts.disabled names %s, which is no alert: docs/monitoring.md lists them" (first .)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tidewater.name" (list $ "") | quote }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (dict) (.rules.labels | default dict) (include "tidewater.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  groups:
    - name: tidewater
      rules: {{- toYaml $rules | nindent 8 }}
{{- end }}
{{- end }}
