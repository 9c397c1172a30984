{{/* Gives "true" unless the pipeline is sure to hold no late event. A ${...} could be anything. */}}
{{- define "tidewater.mayHold" -}}
{{- $may := "" -}}
{{- range include "tidewater.entries" . | fromJsonArray -}}
  {{- if not (and (has .job (list "ingest" "upsert" "history")) (has .latePolicy (list "" "apply"))) }}{{ $may = "true" }}{{ end -}}
{{- end -}}
{{- $may -}}
{{- end -}}

{{/*
Gives "true" if there is to be a repair job. One that is deployed stays, since late events of an
earlier pipeline may still await repair.
*/}}
{{- define "tidewater.hasRepair" -}}
{{- if ne (toString .Values.repair.enabled) "auto" -}}
  {{- if .Values.repair.enabled }}true{{ end -}}
{{- else if include "tidewater.isView" . -}}
  {{- /* It has no late events. */ -}}
{{- else if include "tidewater.mayHold" . -}}
  true
{{- else -}}
  {{- $deployed := lookup "flink.apache.org/v1beta1" "FlinkDeployment" .Release.Namespace (include "tidewater.jobName" (list . "repair")) -}}
  {{- if and $deployed (not $deployed.metadata.deletionTimestamp) }}true{{ end -}}
{{- end -}}
{{- end -}}
