{{- $clusters := list }}
{{- $leaders := list }}
{{- /* All of them, so that a job that was just turned off can still shut down. */}}
{{- range list "live" "repair" "maintain" "replay" "erase" "backfill" "restate" "audit" }}
  {{- $name := include "tidewater.jobName" (list $ .) }}
  {{- $clusters = append $clusters $name }}
  {{- if ne . "maintain" }}{{ $leaders = append $leaders (print $name "-cluster-config-map") }}{{ end }}
{{- end }}

{{- $accounts := list }}
{{- range $process := list "jobManager" "taskManager" }}
{{- $account := include "tidewater.serviceAccount" (list $ $process) }}
{{- $role := include "tidewater.name" (list $ (lower $process)) }}
{{- if and $.Values.serviceAccount.create (not (has $account $accounts)) }}
{{- $accounts = append $accounts $account }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "tidewater.labels" $ | nindent 4 }}
  {{- with $.Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
{{- if $.Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "tidewater.labels" $ | nindent 4 }}
rules:
  {{- if eq $process "jobManager" }}
  # It starts and stops its TaskManagers,
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  # makes its own Deployment their owner,
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: {{ toJson $clusters }}
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments/finalizers]
    resourceNames: {{ toJson $clusters }}
    verbs: [update]
  # and keeps its leader and its checkpoints in ConfigMaps, whose names hold the job's id.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  {{- else }}
  # It follows the leading JobManager.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: {{ toJson $leaders }}
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "tidewater.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ quote $account }}
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- end }}
