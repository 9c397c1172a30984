{{/* Gives "true" unless the pipeline is sure to hold no late event. A ${...} could be anything. */}}
{{- define "tidewater.mayHold" -}}
{{- $stated := dict -}}
{{- include "tidewater.flatten" (list $stated "" (fromYaml (toString .Values.pipeline))) -}}
{{- $isPlainJob := has (get $stated "job" | lower) (list "ingest" "upsert" "history") -}}
{{- $applies := has (get $stated "late.policy" | lower) (list "" "apply") -}}
{{- if not (and $isPlainJob $applies) }}true{{ end -}}
{{- end -}}

{{/*
Gives "true" if there is to be a repair job. One that is deployed stays, since late events of an
earlier pipeline may still await repair.
*/}}
{{- define "tidewater.hasRepair" -}}
{{- if ne (toString .Values.repair.enabled) "auto" -}}
  {{- if .Values.repair.enabled }}true{{ end -}}
{{- else if include "tidewater.mayHold" . -}}
  true
{{- else -}}
  {{- $deployed := lookup "flink.apache.org/v1beta1" "FlinkDeployment" .Release.Namespace (include "tidewater.jobName" (list . "repair")) -}}
  {{- if and $deployed (not $deployed.metadata.deletionTimestamp) }}true{{ end -}}
{{- end -}}
{{- end -}}
