{{/*
Takes (list $ suffix). The operator accepts up to 45 of a-z, 0-9 and -, starting with a letter.
Any other name is shortened, and gets a hash to keep it unique.
*/}}
{{- define "tidewater.name" -}}
{{- $release := (first .).Release.Name -}}
{{- $suffix := last . | empty | ternary "" (print "-" (last .)) -}}
{{- if not (regexMatch "^[a-z][-a-z0-9]{0,44}$" (print $release $suffix)) -}}
  {{- $plain := regexReplaceAll "^([0-9])" (replace "." "-" $release) "r${1}" -}}
  {{- $release = print (trunc (sub 38 (len $suffix) | int) $plain) "-" (sha256sum $release | trunc 6) -}}
{{- end -}}
{{- $release }}{{ $suffix -}}
{{- end -}}

{{/* Takes (list $ job). The name of its FlinkDeployment, which is its cluster's id too. */}}
{{- define "tidewater.jobName" -}}
{{- include "tidewater.name" (list (first .) (eq (last .) "live" | ternary "" (last .))) -}}
{{- end -}}

{{/* The enabled jobs, separated by spaces. */}}
{{- define "tidewater.jobs" -}}
live{{ if include "tidewater.hasRepair" . }} repair{{ end }}{{ range list "maintain" "replay" "erase" "backfill" "restate" "audit" }}{{ if (get $.Values .).enabled }} {{ . }}{{ end }}{{ end }}
{{- end -}}

{{/* Takes (list $ "jobManager") or (list $ "taskManager"). */}}
{{- define "tidewater.serviceAccount" -}}
{{- get (first .).Values.serviceAccount (last .) | default (include "tidewater.name" (list (first .) (lower (last .)))) -}}
{{- end -}}

{{- define "tidewater.savepointName" -}}
{{- include "tidewater.jobName" (list . "live") }}-{{ .Values.savepoints.take -}}
{{- end -}}

{{/* These hold no version, so that a new chart alone restarts no pod. */}}
{{- define "tidewater.selectorLabels" -}}
app.kubernetes.io/name: tidewater
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tidewater.labels" -}}
{{ include "tidewater.selectorLabels" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ print .Chart.Name "-" .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes a size such as 2Gi. */}}
{{- define "tidewater.mebibytes" -}}
{{- mul (regexFind "^[0-9]+" .) (hasSuffix "Gi" . | ternary 1024 1) -}}
{{- end -}}

{{/*
Takes (list target prefix value), and adds the value's leaves to the target as text, under names
joined with dots. Helm reads every number as a float, and would print a million as 1e+06.
*/}}
{{- define "tidewater.flatten" -}}
{{- $target := index . 0 -}}
{{- $prefix := index . 1 -}}
{{- $value := index . 2 -}}
{{- if kindIs "map" $value -}}
  {{- range $key, $inner := $value -}}
    {{- include "tidewater.flatten" (list $target (empty $prefix | ternary $key (print $prefix "." $key)) $inner) -}}
  {{- end -}}
{{- else if kindIs "string" $value -}}
  {{- $_ := set $target $prefix $value -}}
{{- else if not (kindIs "invalid" $value) -}}
  {{- $_ := set $target $prefix (toRawJson $value) -}}
{{- end -}}
{{- end -}}

{{/* Takes the path of a .proto file, and gives its key in the ConfigMap, where no slash may be. */}}
{{- define "tidewater.protoKey" -}}
{{- print (sha256sum . | trunc 10) "-" (base .) -}}
{{- end -}}
