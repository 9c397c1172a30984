{{- include "tidewater.check" . -}}

{{- range $kind := include "tidewater.jobs" . | splitList " " }}
{{- $own := get $.Values $kind }}
{{- $name := include "tidewater.jobName" (list $ $kind) }}
{{- $pipeline := $.Values.pipeline }}
{{- $files := dict "pipeline.yaml" $pipeline }}
{{- $contents := $pipeline }}
{{- range $path, $text := $.Values.protoFiles }}
  {{- $_ := set $files (include "tidewater.protoKey" $path) $text }}
  {{- $contents = print $contents "\n" $path "\n" $text }}
{{- end }}

{{- /*
A JobManager reads the file again at each fail-over, and would fit the table to a new file while it
recovers the old job. So a new file goes into a new ConfigMap, which only a new cluster mounts.
*/}}
{{- $job := dict
  "root" $
  "kind" $kind
  "name" $name
  "own" $own
  "configMap" (print $name "-pipeline-" (sha256sum $contents | trunc 10))
  "jobManager" (include "tidewater.sizes" (list $ $kind "jobManager") | fromYaml)
  "taskManager" (include "tidewater.sizes" (list $ $kind "taskManager") | fromYaml)
  "highlyAvailable" (ne $kind "maintain")
  "onDemand" (has $kind (list "replay" "erase" "backfill" "restate" "audit"))
}}
{{- include "tidewater.checkJob" $job }}
{{- if $job.onDemand }}{{ $_ := set $job "request" (include "tidewater.request" $job | fromYaml) }}{{ end }}
{{- $spec := include "tidewater.spec" $job }}

{{- /*
The operator runs a job that has ended again at any change to its spec. So while the request is the
same, an on-demand job keeps the spec and the file that it has, and with them its log. Where nothing
can be looked up, it starts again, and finds in the table that its request is done.
*/}}
{{- $request := "" }}
{{- if $job.onDemand }}
  {{- $request = $job.request.arguments }}
  {{- $deployed := lookup "flink.apache.org/v1beta1" "FlinkDeployment" $.Release.Namespace $name }}
  {{- if eq $request (dig "metadata" "annotations" "tidewater.io/request" "" $deployed) }}
    {{- $spec = toYaml $deployed.spec }}
    {{- range $deployed.spec.jobManager.podTemplate.spec.volumes }}
      {{- if eq .name "pipeline" }}{{ $_ := set $job "configMap" .configMap.name }}{{ end }}
    {{- end }}
    {{- $files = lookup "v1" "ConfigMap" $.Release.Namespace $job.configMap | dig "data" $files }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-request
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "tidewater.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $kind }}
data: {{- toYaml $job.request | nindent 2 }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $job.configMap }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "tidewater.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $kind }}
immutable: true
data:
  {{- range $key, $text := $files }}
  {{ $key }}: {{ quote $text }}
  {{- end }}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "tidewater.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $kind }}
  {{- with $request }}
  annotations:
    tidewater.io/request: {{ quote . }}
  {{- end }}
spec: {{- $spec | nindent 2 }}
{{- end }}
