{{/* Gives "true" if the pipeline has many tables. */}}
{{- define "tidewater.hasManyTables" -}}
{{- $stated := dict -}}
{{- include "tidewater.flatten" (list $stated "" (fromYaml (toString .Values.pipeline))) -}}
{{- $name := regexReplaceAll "\\$\\{[^}]*\\}" (get $stated "table.name") "" -}}
{{- if or (hasKey $stated "tables") (hasKey $stated "source.topic-pattern") (regexMatch "\\{[^{}]*\\}" $name) }}true{{ end -}}
{{- end -}}

{{/*
Gives a JSON list with the options that the chart needs of each entry of `tables`, in lower case and
with the top level's as defaults. The top level is an entry too, if it stands alone or names a table.
*/}}
{{- define "tidewater.entries" -}}
{{- $pipeline := fromYaml (toString .Values.pipeline) -}}
{{- $defaults := dict -}}
{{- include "tidewater.flatten" (list $defaults "" $pipeline) -}}
{{- $written := kindIs "slice" $pipeline.tables | ternary $pipeline.tables list -}}
{{- if or (not $written) (hasKey $defaults "table.name") }}{{ $written = append $written dict }}{{ end -}}
{{- $entries := list -}}
{{- range $entry := $written -}}
  {{- $own := dict -}}
  {{- include "tidewater.flatten" (list $own "" $entry) -}}
  {{- $needed := dict -}}
  {{- range $name, $option := dict "job" "job" "latePolicy" "late.policy" "tokenize" "privacy.tokenize" -}}
    {{- $block := kindIs "map" $entry | ternary $entry dict | dig (splitList "." $option | first) "" -}}
    {{- $removesDefault := and (kindIs "map" $block) (not $block) -}}
    {{- $text := get $own $option | default ($removesDefault | ternary "" (get $defaults $option)) -}}
    {{- $_ := set $needed $name (lower $text | trimAll "[]") -}}
  {{- end -}}
  {{- $entries = append $entries $needed -}}
{{- end -}}
{{- toJson $entries -}}
{{- end -}}

{{/* Gives "true" if the pipeline is a view. */}}
{{- define "tidewater.isView" -}}
{{- if eq (include "tidewater.entries" . | fromJsonArray | first).job "view" }}true{{ end -}}
{{- end -}}

{{/* Gives "true" if any table is a rollup. */}}
{{- define "tidewater.hasRollup" -}}
{{- $found := "" -}}
{{- range include "tidewater.entries" . | fromJsonArray }}{{ if eq .job "rollup" }}{{ $found = "true" }}{{ end }}{{ end -}}
{{- $found -}}
{{- end -}}

{{/*
Takes (list $ job "jobManager") or (list $ job "taskManager"), and gives that process's values as
YAML: the top level's, raised to those for many tables, under the job's own.
*/}}
{{- define "tidewater.sizes" -}}
{{- $root := index . 0 -}}
{{- $kind := index . 1 -}}
{{- $process := index . 2 -}}
{{- $sizes := deepCopy (get $root.Values $process) -}}
{{- if and (eq $kind "live") (include "tidewater.hasManyTables" $root) -}}
  {{- range $name, $least := dig "manyTables" $process dict $root.Values.AsMap -}}
    {{- if gt (include "tidewater.mebibytes" $least | int) (include "tidewater.mebibytes" (get $sizes $name) | int) -}}
      {{- $_ := set $sizes $name $least -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- mergeOverwrite $sizes (get (get $root.Values $kind) $process | default dict) | toYaml -}}
{{- end -}}
