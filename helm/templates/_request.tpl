{{/*
Takes an on-demand job, as jobs.yaml makes it. Gives its request as YAML: the arguments, the id that
the job records in the table once it is done, and for an erasure the version of its Secret.
*/}}
{{- define "tidewater.request" -}}
{{- $release := .root.Release -}}
{{- $asked := pick .own "nonce" "skipMissing" "column" "valuesSecret" "valuesKey" "sourceTable" "allowRepeats" "from" "to" "limit" -}}
{{- /* Only when they are set: another text would make a new request of every job that has ended. */ -}}
{{- if .own.force }}{{ $_ := set $asked "force" true }}{{ end -}}
{{- with .own.table }}{{ $_ := set $asked "table" . }}{{ end -}}
{{- $arguments := toJson $asked -}}
{{- $request := lookup "v1" "ConfigMap" $release.Namespace (print .name "-request") | dig "data" dict -}}
{{- if ne $arguments (get $request "arguments") -}}
  {{- /*
  Without a nonce, each upgrade that turns the job on is a request of its own. A rollback brings
  back the id that its revision had. Revisions count from 1 again after a new install.
  */ -}}
  {{- $occasion := "" -}}
  {{- if and $release.IsUpgrade (not .own.nonce) -}}
    {{- $live := lookup "flink.apache.org/v1beta1" "FlinkDeployment" $release.Namespace (include "tidewater.jobName" (list .root "live")) -}}
    {{- $occasion = printf "%d %s" $release.Revision (dig "metadata" "uid" "" $live) -}}
  {{- end -}}
  {{- $request = dict "arguments" $arguments "id" (print .kind "-" (print $arguments $occasion | sha256sum | trunc 16)) -}}
{{- end -}}

{{- if eq .kind "erase" -}}
  {{- with lookup "v1" "Secret" $release.Namespace .own.valuesSecret | dig "metadata" "resourceVersion" "" -}}
    {{- if ne . ($request.subjectsVersion | default .) -}}
      {{- fail "the Secret in erase.valuesSecret has changed since this erasure was asked for, and its new subjects would not be erased: change erase.nonce, or turn erase.enabled off" -}}
    {{- end -}}
    {{- $_ := set $request "subjectsVersion" . -}}
  {{- end -}}
{{- end -}}
{{- toYaml $request -}}
{{- end -}}
