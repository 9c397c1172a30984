{{/* Refuses what the schema cannot: missing values, bad combinations and secrets in the clear. */}}
{{- define "tidewater.check" -}}
{{- $values := .Values -}}
{{- if not $values.pipeline -}}
  {{- fail "pipeline is required: write `pipeline: |` with the file below it, or pass --set-file pipeline=FILE" -}}
{{- else if not (kindIs "string" $values.pipeline) -}}
  {{- fail "pipeline must be text, since Helm would sort a map's columns and change its numbers and words such as `on`: write `pipeline: |`, or pass --set-file pipeline=FILE" -}}
{{- end -}}
{{- $pipeline := fromYaml $values.pipeline -}}
{{- if $pipeline.Error -}}
  {{- /* The parser's own message can quote a value. */ -}}
  {{- fail (print "pipeline is not a YAML map that Helm can read" (regexFind " line [0-9]+" $pipeline.Error | replace " line" ", at line") ": run `tidewater check` on it, and put quotes around a name such as null") -}}
{{- end -}}
{{- $stated := dict -}}
{{- include "tidewater.flatten" (list $stated "" $pipeline) -}}
{{- if include "tidewater.isView" . -}}
  {{- include "tidewater.checkView" . -}}
{{- else if not (get $stated "source.brokers") -}}
  {{- fail "pipeline must name source.brokers: there is no embedded broker on a cluster" -}}
{{- end -}}
{{- if not $pipeline.catalog -}}
  {{- fail "pipeline must have a catalog: there is no local catalog on a cluster" -}}
{{- end -}}
{{- range $entry := append (kindIs "slice" $pipeline.tables | ternary $pipeline.tables list) $pipeline -}}
  {{- $own := dict -}}
  {{- include "tidewater.flatten" (list $own "" $entry) -}}
  {{- $file := get $own "source.protobuf.file" -}}
  {{- if and $file (not (regexMatch "^/|^\\.\\./|\\$\\{" $file)) (not (hasKey ($values.protoFiles | default dict) (clean $file))) -}}
    {{- fail (printf "source.protobuf.file is %s, which protoFiles lacks: add that file and its imports, each under its path" $file) -}}
  {{- end -}}
{{- end -}}
{{- $_ := required "image.repository is required: build the Dockerfile, and push the image" $values.image.repository -}}
{{- $_ := required "storage.path is required, such as s3://bucket/flink/orders" $values.storage.path -}}
{{- if and (hasPrefix "file:" $values.storage.path) (not $values.pod.volumeMounts) -}}
  {{- fail "storage.path is a local path, which would be lost with the pod: use an object store, or mount a shared volume with pod.volumes and pod.volumeMounts" -}}
{{- end -}}

{{- with $values.live -}}
  {{- if and .redeployNonce (not .fromSavepoint) -}}
    {{- fail "live.redeployNonce needs live.fromSavepoint: give the path, or set the nonce to 0. To redeploy without a savepoint, change live.restartNonce" -}}
  {{- end -}}
  {{- if .autoscaler.enabled -}}
    {{- if gt (int .autoscaler.minParallelism) (int .autoscaler.maxParallelism) -}}
      {{- fail "live.autoscaler.minParallelism is above live.autoscaler.maxParallelism" -}}
    {{- else if gt (int .autoscaler.maxParallelism) (int $values.maxParallelism) -}}
      {{- fail "live.autoscaler.maxParallelism is above maxParallelism" -}}
    {{- end -}}
  {{- end -}}
  {{- if and $values.savepoints.take (eq .state "suspended") (not (lookup "flink.apache.org/v1beta1" "FlinkStateSnapshot" $.Release.Namespace (include "tidewater.savepointName" $))) -}}
    {{- fail "savepoints.take needs a running job, and live.state is suspended: clear it. Suspending takes a savepoint by itself" -}}
  {{- end -}}
{{- end -}}

{{- $tokenizes := false -}}
{{- range include "tidewater.entries" . | fromJsonArray -}}
  {{- if and (not $values.repair.enabled) (or (eq .job "rollup") (eq .latePolicy "hold")) -}}
    {{- fail "repair.enabled is false, so this pipeline's late events would never reach the table: to pause repair, set repair.state to suspended" -}}
  {{- end -}}
  {{- if .tokenize }}{{ $tokenizes = true }}{{ end -}}
{{- end -}}

{{- range $kind := list "backfill" "restate" -}}
  {{- $own := get $values $kind -}}
  {{- if and $own.enabled (not $own.table) (include "tidewater.hasManyTables" $) -}}
    {{- fail (printf "%s.table is required with %s.enabled, because the pipeline has many tables" $kind $kind) -}}
  {{- end -}}
{{- end -}}
{{- if $values.backfill.enabled -}}
  {{- $_ := required "backfill.sourceTable is required with backfill.enabled" $values.backfill.sourceTable -}}
{{- end -}}
{{- if $values.restate.enabled -}}
  {{- $_ := required "restate.from is required with restate.enabled" $values.restate.from -}}
  {{- $_ := required "restate.to is required with restate.enabled" $values.restate.to -}}
{{- end -}}
{{- if $values.erase.enabled -}}
  {{- $_ := required "erase.column is required with erase.enabled" $values.erase.column -}}
  {{- $_ := required "erase.valuesSecret is required with erase.enabled: the name of a Secret that holds the subjects" $values.erase.valuesSecret -}}
{{- end -}}
{{- $mayHaveSecret := not (empty $values.envFrom) -}}
{{- range $values.env -}}
  {{- if has .name (list "TIDEWATER_SECRET" "TIDEWATER_SECRET_FILE") }}{{ $mayHaveSecret = true }}{{ end -}}
{{- end -}}
{{- if and (not $mayHaveSecret) (or $values.erase.enabled $tokenizes) -}}
  {{- fail "erase and privacy.tokenize need TIDEWATER_SECRET or TIDEWATER_SECRET_FILE in env or envFrom" -}}
{{- end -}}

{{- if and (not $values.serviceAccount.create) (not (and $values.serviceAccount.jobManager $values.serviceAccount.taskManager)) -}}
  {{- fail "serviceAccount.create is false: name yours in serviceAccount.jobManager and serviceAccount.taskManager" -}}
{{- end -}}
{{- range list "app" "component" "type" "app.kubernetes.io/name" "app.kubernetes.io/instance" "app.kubernetes.io/component" -}}
  {{- if hasKey ($values.pod.labels | default dict) . -}}
    {{- fail (print "pod.labels may not set " . ", by which Flink or the chart finds its pods") -}}
  {{- end -}}
{{- end -}}

{{- include "tidewater.checkOptions" (list "flinkConfiguration" $values.flinkConfiguration) -}}
{{- include "tidewater.checkOwnedOptions" (list "the pipeline's flink block" $pipeline.flink) -}}
{{- include "tidewater.checkSecrets" . -}}
{{- end -}}

{{/* Refuses the values that only a pipeline which reads Kafka can have. */}}
{{- define "tidewater.checkView" -}}
{{- range $kind := list "repair" "replay" "erase" "backfill" -}}
  {{- if eq (toString (get $.Values $kind).enabled) "true" -}}
    {{- fail (printf "%s.enabled does not apply to a view: set it in the releases of the view's inputs, and the view follows" $kind) -}}
  {{- end -}}
{{- end -}}
{{- if .Values.restate.enabled -}}
  {{- fail "restate.enabled does not apply to a view: it is computed afresh when its query changes, or with live.upgradeMode: stateless" -}}
{{- else if .Values.live.skipMissing -}}
  {{- fail "live.skipMissing does not apply to a view, which reads tables and not Kafka" -}}
{{- else if .Values.live.autoscaler.enabled -}}
  {{- fail "live.autoscaler.enabled does not apply to a view, whose rebuild would start over at each rescaling: set live.parallelism" -}}
{{- end -}}
{{- end -}}

{{/* Takes a job, as jobs.yaml makes it. */}}
{{- define "tidewater.checkJob" -}}
{{- if gt (int .own.parallelism) (int .root.Values.maxParallelism) -}}
  {{- fail (printf "%s.parallelism is above maxParallelism, %d" .kind (int .root.Values.maxParallelism)) -}}
{{- end -}}
{{- range $process, $least := dict "jobManager" 1024 "taskManager" 1536 -}}
  {{- if lt (include "tidewater.mebibytes" (get $ $process).memory | int) $least -}}
    {{- fail (printf "%s.memory of the %s job must be at least %dMi, or Flink's own needs leave too little heap" $process $.kind $least) -}}
  {{- end -}}
{{- end -}}
{{- include "tidewater.checkOptions" (list (print .kind ".flinkConfiguration") .own.flinkConfiguration) -}}
{{- end -}}

{{/* Takes (list place options). */}}
{{- define "tidewater.checkOptions" -}}
{{- include "tidewater.checkOwnedOptions" . -}}
{{- $options := dict -}}
{{- include "tidewater.flatten" (list $options "" (last .)) -}}
{{- range $name, $value := $options -}}
  {{- if or (include "tidewater.showsSecret" (list $name $value)) (include "tidewater.showsSecret" (list $name (replace "${" "" $value))) -}}
    {{- fail (printf "%s holds a secret in %s, and Flink puts its options into a ConfigMap: use a variable that the client reads, such as AWS_SECRET_ACCESS_KEY, from a Secret in env or envFrom" (first $) $name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes (list place options). Refuses those that would beat a value, or break a guarantee. */}}
{{- define "tidewater.checkOwnedOptions" -}}
{{- $remedies := dict
  "^(kubernetes\\.(namespace|cluster-id)|high-availability\\.cluster-id)$" "the operator sets it"
  "^high-availability(\\.type)?$" "the chart uses Kubernetes' high availability"
  "^(high-availability\\.storageDir|execution\\.checkpointing\\.(savepoint-)?dir|state\\.(check|save)points\\.dir)$" "use storage.path"
  "^execution\\.(state-recovery|savepoint)\\.path$" "use live.fromSavepoint"
  "^parallelism\\.default$" "use live.parallelism"
  "^pipeline\\.max-parallelism$" "use maxParallelism"
  "^taskmanager\\.numberOfTaskSlots$" "use taskManager.slots"
  "^(job|task)manager\\.memory\\.(process|flink)\\.size$" "use jobManager.memory or taskManager.memory"
  "^taskmanager\\.memory\\.jvm-overhead\\." "use taskManager.indexMemory"
  "^job\\.autoscaler\\.enabled$" "use live.autoscaler.enabled"
  "^job\\.autoscaler\\.memory\\.tuning\\.enabled$" "it would give the index's memory away"
  "^metrics\\.reporter\\.prom\\.port$" "the pods declare port 9249"
  "^kubernetes\\.operator\\.job\\.restart\\.failed$" "a job that stopped itself would be restarted for ever"
  "^kubernetes\\.operator\\.deployment\\.rollback\\.enabled$" "the ConfigMap of the spec before is gone by then"
  "^execution\\.checkpointing\\.interval$" "use the pipeline's checkpoint-interval"
-}}
{{- $options := dict -}}
{{- include "tidewater.flatten" (list $options "" (last .)) -}}
{{- range $name, $_ := $options -}}
  {{- range $pattern, $remedy := $remedies -}}
    {{- if regexMatch $pattern $name }}{{ fail (printf "%s may not set %s: %s" (first $) $name $remedy) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}
