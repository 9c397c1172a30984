{{/* Takes a job, as jobs.yaml makes it. Gives its Flink options and the operator's, as YAML. */}}
{{- define "tidewater.options" -}}
{{- $values := .root.Values -}}
{{- $storage := regexReplaceAll "/+$" $values.storage.path "" -}}
{{- $options := dict
  "pipeline.max-parallelism" $values.maxParallelism
  "taskmanager.numberOfTaskSlots" .taskManager.slots
  "kubernetes.taskmanager.service-account" (include "tidewater.serviceAccount" (list .root "taskManager"))
  "execution.checkpointing.dir" (print $storage "/checkpoints")
  "restart-strategy.type" "exponential-delay"
  "user.artifacts.base-dir" "/tmp/artifacts"
  "web.submit.enable" false
  "metrics.reporter.prom.factory.class" "org.apache.flink.metrics.prometheus.PrometheusReporterFactory"
  "metrics.reporter.prom.port" 9249
  "kubernetes.operator.job.restart.failed" false
  "kubernetes.operator.deployment.rollback.enabled" false
-}}

{{- /*
The operator sets five minutes wherever it restores the last state, unless there is an interval.
This is the pipeline's default, and its checkpoint-interval beats it.
*/ -}}
{{- $_ := set $options "execution.checkpointing.interval" "1 min" -}}

{{- with $values.storage.s3.endpoint }}{{ $_ := set $options "s3.endpoint" . }}{{ end -}}
{{- if $values.storage.s3.pathStyleAccess }}{{ $_ := set $options "s3.path.style.access" true }}{{ end -}}

{{- /* This also records that a job has ended, so that a new JobManager does not run it again. */ -}}
{{- if .highlyAvailable -}}
  {{- $_ := set $options "high-availability.type" "kubernetes" -}}
  {{- $_ := set $options "high-availability.storageDir" (print $storage "/ha") -}}
{{- end -}}

{{- /*
The page cache counts towards the pod's limit. Flink gives none of its JVM overhead to the JVM, so
the index's share goes there, on top of Flink's usual tenth.
*/ -}}
{{- $usualOverhead := div (include "tidewater.mebibytes" .taskManager.memory) 10 | max 192 | min 1024 -}}
{{- $overhead := printf "%dm" (add $usualOverhead (include "tidewater.mebibytes" .taskManager.indexMemory)) -}}
{{- $_ := set $options "taskmanager.memory.jvm-overhead.min" $overhead -}}
{{- $_ := set $options "taskmanager.memory.jvm-overhead.max" $overhead -}}
{{- /* The Kafka and S3 clients use direct buffers, for which Flink leaves no room by default. */ -}}
{{- $_ := set $options "taskmanager.memory.task.off-heap.size" "128m" -}}
{{- /* Only a rollup's open windows and a view's state are in RocksDB. */ -}}
{{- $hasState := and (eq .kind "live") (or (include "tidewater.hasRollup" .root) (include "tidewater.isView" .root) | eq "true") -}}
{{- /* A view's audit is a batch job, which sorts in that memory. */ -}}
{{- $hasState = or $hasState (and (eq .kind "audit") (include "tidewater.isView" .root | eq "true")) -}}
{{- $_ := set $options "taskmanager.memory.managed.fraction" (ternary "0.3" "0" $hasState) -}}

{{- if eq .kind "live" -}}
  {{- $_ := set $options "execution.checkpointing.savepoint-dir" (print $storage "/savepoints") -}}
  {{- $_ := set $options "kubernetes.operator.job.upgrade.last-state-fallback.enabled" true -}}
  {{- $_ := set $options "kubernetes.operator.snapshot.resource.enabled" true -}}
  {{- $_ := set $options "kubernetes.operator.savepoint.dispose-on-delete" true -}}
  {{- $_ := set $options "kubernetes.operator.savepoint.history.max.count" $values.savepoints.keep -}}
  {{- $_ := set $options "kubernetes.operator.savepoint.history.max.age" $values.savepoints.maxAge -}}
  {{- with $values.savepoints.interval -}}
    {{- $_ := set $options "kubernetes.operator.periodic.savepoint.interval" . -}}
  {{- end -}}
  {{- $_ := set $options "job.autoscaler.enabled" .own.autoscaler.enabled -}}
  {{- if .own.autoscaler.enabled -}}
    {{- $_ := set $options "job.autoscaler.vertex.min-parallelism" .own.autoscaler.minParallelism -}}
    {{- $_ := set $options "job.autoscaler.vertex.max-parallelism" .own.autoscaler.maxParallelism -}}
    {{- $_ := set $options "job.autoscaler.utilization.target" .own.autoscaler.targetUtilization -}}
  {{- end -}}
{{- else -}}
  {{- /* These resume from the table, so nothing would ever read or delete what they kept. */ -}}
  {{- $_ := set $options "execution.checkpointing.externalized-checkpoint-retention" "NO_EXTERNALIZED_CHECKPOINTS" -}}
  {{- $_ := set $options "job.autoscaler.enabled" false -}}
{{- end -}}

{{- if .onDemand -}}
  {{- $_ := set $options "restart-strategy.exponential-delay.attempts-before-reset-backoff" 3 -}}
{{- end -}}

{{- $texts := dict -}}
{{- range list $options $values.flinkConfiguration .own.flinkConfiguration -}}
  {{- include "tidewater.flatten" (list $texts "" .) -}}
{{- end -}}

{{- /*
Hadoop's own list of credentials lacks a web identity. The SDK's provider for one cannot join the
list by itself, since it fails in a pod that has none; its default chain goes on to the next.
*/ -}}
{{- $providers := "aws.credentials.provider" -}}
{{- if not (pick $texts (print "s3." $providers) (print "s3a." $providers) (print "fs.s3a." $providers)) -}}
  {{- $_ := set $texts (print "s3." $providers) "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,com.amazonaws.auth.DefaultAWSCredentialsProviderChain" -}}
{{- end -}}
{{- toYaml $texts -}}
{{- end -}}
