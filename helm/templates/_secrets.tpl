{{/*
Takes (list name text), and gives "true" if the text shows a secret: by its name, as a URL's
password, or as password=... inside it. A ${...} shows nothing but its default.
*/}}
{{- define "tidewater.showsSecret" -}}
{{- $name := lower (first .) -}}
{{- $text := regexReplaceAll "\\$\\{\\w+:-([^}]+)\\}" (replace "$${" "{" (last .)) "${1}" -}}
{{- $text = regexReplaceAll "\\$\\{[^}]*\\}" $text "\x00" | trim -}}
{{- $isSecretName := regexMatch "(password|passwd|[-._]pass|[-._]pwd|secret|token|credential|authorization|user\\.info|(secret|secret.access|api|private|keystore|sse).?key)$|sas.token\\.|account\\.key|connection.string" $name -}}
{{- if or
  (and $isSecretName (not (regexMatch "^(|true|false)$|\\x00$" $text)))
  (regexMatch "://[^/@:\\s]*:[^/@\\s]*[^/@\\s\\x00]@" $text)
  (regexMatch "(?i)(password|secret|token)\\s*=\\s*[\"']?[^\"'\\s;&\\x00]" $text)
-}}true{{- end -}}
{{- end -}}

{{/* The values, the release and the ConfigMap can be read by many who may not read Secrets. */}}
{{- define "tidewater.checkSecrets" -}}
{{- $inline := dict -}}
{{- range .Values.env -}}
  {{- if .value -}}
    {{- /* Kubernetes fills in $(NAME) from an earlier variable. */ -}}
    {{- $text := regexReplaceAll "\\$\\(\\w+\\)" (replace "${" "{" .value) "$${X}" -}}
    {{- if include "tidewater.showsSecret" (list .name $text) -}}
      {{- fail (printf "env holds a secret in %s: use valueFrom.secretKeyRef, or envFrom" .name) -}}
    {{- end -}}
    {{- $_ := set $inline .name $text -}}
  {{- end -}}
{{- end -}}

{{- $stated := dict -}}
{{- $pipeline := fromYaml .Values.pipeline -}}
{{- include "tidewater.flatten" (list $stated "" (pick $pipeline "source" "catalog" "flink" "table")) -}}
{{- range $index, $entry := kindIs "slice" $pipeline.tables | ternary $pipeline.tables list -}}
  {{- if kindIs "map" $entry -}}
    {{- include "tidewater.flatten" (list $stated (printf "tables[%d]" $index) (pick $entry "source" "catalog" "flink" "table")) -}}
  {{- end -}}
{{- end -}}
{{- range $name, $text := $stated -}}
  {{- /* What follows .column. in a table property is a column's name. */ -}}
  {{- if not (contains ".column." $name) -}}
    {{- if include "tidewater.showsSecret" (list $name $text) -}}
      {{- fail (printf "pipeline holds a secret in %s: write ${NAME} or ${file:PATH} there, and give it from a Secret with env, envFrom or secretFiles" $name) -}}
    {{- end -}}
    {{- range $variable, $value := $inline -}}
      {{- $filled := regexReplaceAllLiteral (printf "\\$\\{%s(:-)?\\}" (regexQuoteMeta $variable)) $text $value -}}
      {{- if include "tidewater.showsSecret" (list $name $filled) -}}
        {{- fail (printf "env holds a secret in %s, which the pipeline uses in %s: use valueFrom.secretKeyRef, or envFrom" $variable $name) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- range $name, $text := dict "storage.path" .Values.storage.path "storage.s3.endpoint" .Values.storage.s3.endpoint "live.fromSavepoint" .Values.live.fromSavepoint -}}
  {{- if include "tidewater.showsSecret" (list $name (default "" $text)) -}}
    {{- fail (printf "%s holds a secret: give the store's keys from a Secret, with env or envFrom" $name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
