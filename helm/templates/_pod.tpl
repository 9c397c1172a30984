{{/*
Takes (list job "jobManager") or (list job "taskManager"). Each gets a whole template, because the
operator would merge a common one's lists by position.
*/}}
{{- define "tidewater.pod" -}}
{{- $job := first . -}}
{{- $values := $job.root.Values -}}
{{- $size := get $job (last .) -}}
{{- $runsMain := eq (last .) "jobManager" -}}
{{- $hasSubjects := and $runsMain (eq $job.kind "erase") -}}
{{- $env := $values.env | default list -}}
{{- with $values.storage.plugin -}}
  {{- $env = append $env (dict "name" "ENABLE_BUILT_IN_PLUGINS" "value" .) -}}
{{- end -}}
{{- /* The kubelet counts only files that have a name. */ -}}
{{- $env = append $env (dict "name" "TIDEWATER_INDEX_FILES" "value" "named") -}}
{{- if and $runsMain $job.onDemand -}}
  {{- $env = append $env (dict "name" "TIDEWATER_REQUEST" "value" $job.request.id) -}}
{{- end -}}
{{- /* The chart cannot see whether an earlier pipeline left late events, but the live job can. */ -}}
{{- if and $runsMain (eq $job.kind "live") (eq (toString $values.repair.enabled) "auto") (not (include "tidewater.hasRepair" $job.root)) -}}
  {{- $env = append $env (dict "name" "TIDEWATER_NO_REPAIR" "value" "true") -}}
{{- end -}}
metadata:
  labels:
    {{- include "tidewater.selectorLabels" $job.root | nindent 4 }}
    app.kubernetes.io/component: {{ $job.kind }}
    {{- with $values.pod.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    checksum/pipeline: {{ sha256sum $values.pipeline | quote }}
    {{- with $values.pod.annotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- /* A TaskManager asks the API server for nothing but the address of the leading JobManager. */}}
  automountServiceAccountToken: {{ or $runsMain $job.highlyAvailable }}
  enableServiceLinks: false
  {{- range $field := list "securityContext" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
  {{- with get $values.pod $field }}{{ dict $field . | toYaml | nindent 2 }}{{ end }}
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  containers:
    - name: flink-main-container
      {{- with $values.pod.containerSecurityContext }}
      securityContext: {{- toYaml . | nindent 8 }}
      {{- end }}
      ports:
        - {name: metrics, containerPort: 9249, protocol: TCP}
      env: {{- toYaml $env | nindent 8 }}
      {{- with $values.envFrom }}
      envFrom: {{- toYaml . | nindent 8 }}
      {{- end }}
      resources:
        requests:
          {{- /* The node's disk also holds the logs. */}}
          ephemeral-storage: {{ empty $size.storageClass | ternary (include "tidewater.mebibytes" $size.disk) 0 | add 1024 }}Mi
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: log, mountPath: /opt/flink/log}
        {{- with $values.storage.plugin }}
        - {name: plugin, mountPath: /opt/flink/plugins/{{ trimSuffix ".jar" . }}}
        {{- end }}
        {{- if $runsMain }}
        - {name: pipeline, mountPath: /etc/tidewater/pipeline, readOnly: true}
        {{- end }}
        {{- if $hasSubjects }}
        - {name: subjects, mountPath: /etc/tidewater/subjects, readOnly: true}
        {{- end }}
        {{- range $index, $name := $values.secretFiles }}
        - {name: secret-{{ $index }}, mountPath: /etc/tidewater/secrets/{{ $name }}, readOnly: true}
        {{- end }}
        {{- with $values.pod.volumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
  volumes:
    - name: scratch
      {{- if $size.storageClass }}
      ephemeral:
        volumeClaimTemplate:
          spec:
            storageClassName: {{ quote $size.storageClass }}
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: {{ $size.disk }}}}
      {{- else }}
      emptyDir: {sizeLimit: {{ $size.disk }}}
      {{- end }}
    - {name: log, emptyDir: {}}
    {{- if $values.storage.plugin }}
    - {name: plugin, emptyDir: {}}
    {{- end }}
    {{- if $runsMain }}
    - name: pipeline
      configMap:
        name: {{ $job.configMap }}
        {{- with $values.protoFiles }}
        items:
          - {key: pipeline.yaml, path: pipeline.yaml}
          {{- range $path, $_ := . }}
          - {key: {{ include "tidewater.protoKey" $path }}, path: {{ quote $path }}}
          {{- end }}
        {{- end }}
    {{- end }}
    {{- if $hasSubjects }}
    - name: subjects
      secret:
        secretName: {{ quote $job.own.valuesSecret }}
        items: [{key: {{ quote $job.own.valuesKey }}, path: values}]
    {{- end }}
    {{- range $index, $name := $values.secretFiles }}
    - {name: secret-{{ $index }}, secret: {secretName: {{ quote $name }}}}
    {{- end }}
    {{- with $values.pod.volumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end -}}
