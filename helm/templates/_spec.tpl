{{/* Takes a job, as jobs.yaml makes it. Gives the arguments of its main class, as YAML. */}}
{{- define "tidewater.arguments" -}}
{{- $arguments := list (eq .kind "live" | ternary "run" .kind) "/etc/tidewater/pipeline/pipeline.yaml" -}}
{{- if eq .kind "erase" -}}
  {{- $arguments = concat $arguments (list "--column" .own.column "--values-file" "/etc/tidewater/subjects/values") -}}
{{- else if eq .kind "backfill" -}}
  {{- $arguments = concat $arguments (list "--source-table" .own.sourceTable) (.own.allowRepeats | ternary (list "--allow-repeats") list) -}}
{{- else if eq .kind "restate" -}}
  {{- $arguments = concat $arguments (list "--from" .own.from "--to" .own.to) -}}
{{- else if eq .kind "audit" -}}
  {{- $arguments = concat $arguments (list "--limit" (int64 .own.limit | toString)) -}}
{{- else -}}
  {{- $arguments = concat $arguments (list "--index-directory" "/tmp/index") -}}
{{- end -}}
{{- with .own.table }}{{ $arguments = concat $arguments (list "--table" .) }}{{ end -}}
{{- if and (eq .kind "live") .root.Values.maintain.enabled }}{{ $arguments = append $arguments "--no-maintain" }}{{ end -}}
{{- if eq .kind "replay" }}{{ $arguments = append $arguments "--until-caught-up" }}{{ end -}}
{{- if .own.skipMissing }}{{ $arguments = append $arguments "--skip-missing" }}{{ end -}}
{{- if .own.force }}{{ $arguments = append $arguments "--force" }}{{ end -}}
{{- toYaml $arguments -}}
{{- end -}}

{{/* Takes a job. Gives the spec of its FlinkDeployment. */}}
{{- define "tidewater.spec" -}}
{{- $image := .root.Values.image -}}
{{- $version := empty $image.digest | ternary (print ":" ($image.tag | default .root.Chart.AppVersion)) (print "@" $image.digest) -}}
image: {{ print $image.repository $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
flinkVersion: v2_1
mode: native
serviceAccount: {{ include "tidewater.serviceAccount" (list .root "jobManager") | quote }}
{{- /* The operator ignores a nonce that goes away, so going back to 0 restarts nothing. */}}
{{- with .own.restartNonce | default .own.nonce }}
restartNonce: {{ int64 . }}
{{- end }}
job:
  jarURI: local:///opt/flink/usrlib/tidewater-jobs.jar
  entryClass: io.tidewater.jobs.cluster.ClusterMain
  args: {{- include "tidewater.arguments" . | nindent 4 }}
  parallelism: {{ .own.parallelism | default 1 | int }}
  state: {{ .own.state | default "running" }}
  upgradeMode: {{ .own.upgradeMode | default "stateless" }}
  {{- if .own.fromSavepoint }}
  initialSavepointPath: {{ quote .own.fromSavepoint }}
  {{- /* The operator passes over a new path unless this changes too. */}}
  savepointRedeployNonce: {{ printf "%s %d" .own.fromSavepoint (int64 .own.redeployNonce) | sha256sum | trunc 12 | print "0x" | int64 }}
  {{- end }}
flinkConfiguration: {{- include "tidewater.options" . | nindent 2 }}
jobManager:
  {{- /* A standby's log would lack an erasure's receipt. */}}
  replicas: {{ and .highlyAvailable (not .onDemand) | ternary .jobManager.replicas 1 | int }}
  resource:
    cpu: {{ float64 .jobManager.cpu }}
    memory: {{ include "tidewater.mebibytes" .jobManager.memory }}m
  podTemplate: {{- include "tidewater.pod" (list . "jobManager") | nindent 4 }}
taskManager:
  resource:
    cpu: {{ float64 .taskManager.cpu }}
    memory: {{ add (include "tidewater.mebibytes" .taskManager.memory) (include "tidewater.mebibytes" .taskManager.indexMemory) }}m
  podTemplate: {{- include "tidewater.pod" (list . "taskManager") | nindent 4 }}
{{- end -}}
