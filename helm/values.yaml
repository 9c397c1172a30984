# One release is one pipeline. `pipeline`, `image.repository` and `storage.path` are required.
# See docs/kubernetes.md for the manual, and examples/ for complete values files.

# The pipeline file, as text: write `pipeline: |` and indent the file below it, or pass
# `--set-file pipeline=orders.yaml`. A map is refused, since Helm would reorder its columns.
# It must name catalog and, unless it is a view, source.brokers. Write secrets as ${NAME} or ${file:/path}.
pipeline: ""

# The .proto files that source.protobuf needs, as text, by their paths from the pipeline file.
protoFiles: {}

# An image built from the Dockerfile.
image:
  repository: ""
  tag: ""                   # Default: the chart's appVersion.
  digest: ""                # sha256:..., which overrides the tag.
  pullPolicy: IfNotPresent
  pullSecrets: []           # Names of Secrets.

# Where Flink keeps its own state. The catalog decides where the table's files go.
storage:
  path: ""                  # Such as s3://bucket/flink/orders. It gets checkpoints/, savepoints/ and ha/.
  s3:
    endpoint: ""            # For a store other than Amazon's.
    pathStyleAccess: false
  plugin: ""                # S3 is enabled in the image. For another store, name a jar in /opt/flink/opt.

# Environment variables for every pod, in Kubernetes syntax. Secrets must use valueFrom or envFrom.
env: []
envFrom: []

# Names of Secrets. Every pod gets their keys as the files /etc/tidewater/secrets/<name>/<key>.
secretFiles: []

# This cannot change across a savepoint, so changing it needs upgradeMode: stateless.
maxParallelism: 720

# The live job, which reads the source topics: the FlinkDeployment <release>.
live:
  state: running            # Or suspended.
  parallelism: 1
  # What a redeploy starts from. savepoint: a new savepoint, or the last checkpoint if the job is
  # failing. last-state: the last checkpoint. stateless: the table alone.
  upgradeMode: savepoint
  # A savepoint's path. It is restored once when it is set or changed; later upgrades ignore it.
  fromSavepoint: ""
  redeployNonce: 0          # Change it to restore fromSavepoint once more.
  restartNonce: 0           # Change it to redeploy when nothing else has changed.
  skipMissing: false        # Skip offsets that Kafka no longer has. Turn it off afterwards.
  autoscaler:
    enabled: false
    minParallelism: 1
    maxParallelism: 12
    targetUtilization: 0.7
  # In every job, these three override the top-level values of the same name, key by key.
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# The job that merges late events into the table: <release>-repair.
repair:
  enabled: auto             # Or true or false. auto deploys it for a rollup and for late.policy: hold.
  state: running
  parallelism: 1
  restartNonce: 0
  skipMissing: false
  force: false              # Passes --force, as in the jobs below. Turn it off afterwards.
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# Compaction, expiry and orphan removal: <release>-maintain.
maintain:
  enabled: true             # If false, the live job does the maintenance itself.
  state: running
  restartNonce: 0
  jobManager: {}
  taskManager: {indexMemory: 0Mi}
  flinkConfiguration: {}

# One pass over the dead letters: <release>-replay. Other upgrades do not run it again.
replay:
  enabled: false
  table: ""                 # One of many tables. Default: all.
  nonce: 0                  # Change it for another pass.
  parallelism: 1
  skipMissing: false
  force: false
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# One erasure: <release>-erase. Its receipt is in the JobManager's log. Every job needs
# TIDEWATER_SECRET first. It runs again only if one of the next five values changes.
erase:
  enabled: false
  table: ""                 # One of many tables. Default: all that have the column.
  column: ""
  valuesSecret: ""          # The name of a Secret that holds the subjects, one on each line,
  valuesKey: values         # under this key.
  nonce: 0                  # Change it for new subjects in the same Secret.
  jobManager: {memory: 2Gi} # The JobManager does the work.
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# One backfill from a table of the pipeline's catalog: <release>-backfill.
backfill:
  enabled: false
  table: ""                 # Required if the pipeline has many tables.
  sourceTable: ""
  allowRepeats: false
  nonce: 0                  # Change it to run again. A failed backfill resumes where it stopped.
  force: false
  jobManager: {memory: 4Gi, disk: 10Gi} # The JobManager does the work, and stores the whole key index.
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# One recomputation of a rollup's closed windows: <release>-restate.
restate:
  enabled: false
  table: ""                 # Required if the pipeline has many tables.
  from: ""                  # Instants with their zone, in quotes, such as "2026-03-02T00:00:00Z".
  to: ""
  nonce: 0
  force: false
  jobManager: {memory: 4Gi, disk: 10Gi}
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# One comparison of the table with Kafka: <release>-audit. Its report is in the JobManager's log.
audit:
  enabled: false
  table: ""                 # One of many tables. Default: all.
  limit: 0                  # How many faulty rows to list. Their values then appear in the log.
  nonce: 0                  # Change it for another audit.
  jobManager: {memory: 2Gi, disk: 10Gi} # The JobManager sorts the table's rows and Kafka's on its disk.
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# The live job's savepoints, each of which is a FlinkStateSnapshot.
savepoints:
  interval: 6h              # A duration, a Quartz cron expression, or "" for no periodic ones.
  keep: 12                  # Periodic and upgrade savepoints past this count or age are deleted.
  maxAge: 3d
  take: ""                  # A name: takes the savepoint <release>-<name> once, and keeps it.

# Sizes are whole numbers of Mi or Gi.
jobManager:
  replicas: 1               # Extra replicas are standbys, which shorten a failover.
  cpu: 0.5
  memory: 1536Mi
  disk: 2Gi

taskManager:
  slots: 1
  cpu: 1
  memory: 2Gi               # For Flink and its JVM. The pod asks for this plus indexMemory.
  indexMemory: 1Gi          # Left free for the page cache, in which the key index lives.
  disk: 10Gi                # /tmp: the index, RocksDB, sort files and uploads.
  storageClass: ""          # Use an ephemeral volume of this class instead of the node's disk.

# The least that the live job gets if the pipeline has many tables. live.jobManager and
# live.taskManager override these too.
manyTables:
  jobManager: {memory: 2Gi}
  taskManager: {memory: 4Gi, indexMemory: 2Gi, disk: 20Gi}

# More Flink options, or the operator's, for every job.
flinkConfiguration: {}

# For every pod, in Kubernetes syntax.
pod:
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  volumes: []
  volumeMounts: []
  securityContext:
    runAsNonRoot: true
    runAsUser: 9999         # The image's user, flink.
    runAsGroup: 9999
    fsGroup: 9999
    seccompProfile: {type: RuntimeDefault}
  containerSecurityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}

serviceAccount:
  create: true
  jobManager: ""            # Default: <release>-jobmanager.
  taskManager: ""           # Default: <release>-taskmanager.
  annotations: {}           # For both accounts, for example to bind a cloud identity.

rbac:
  create: true

# Flink's ports have no authentication, so only the release's own pods may reach all of them.
# The lists are in Kubernetes syntax.
networkPolicy:
  enabled: true
  operator: []              # Peers that may reach the REST port. Default: pods of any namespace with the
                            # label app.kubernetes.io/name: flink-kubernetes-operator.
  metrics: []               # Peers that may reach the port `metrics`. Default: all.
  ingress: []               # Extra rules, such as for a proxy in front of the web UI or a sidecar's port.

# Every pod serves Prometheus metrics on the port `metrics`, 9249. The first two need the
# Prometheus Operator's CRDs.
monitoring:
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}
  rules:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
  runbookUrl: ""            # Where docs/runbooks is published, for the links in alerts.
  alerts:                   # See docs/monitoring.md.
    disabled: []            # Names, such as TidewaterDeadLetterBacklog.
    downMinutes: 5
    stalledMinutes: 5
    behindMinutes: 15
    watermarkOverdueMinutes: 15
    watermarkLagMinutes: 0  # 0 turns the alert off, because old events can be normal.
    deadLetterPercent: 1
    deadLetterBacklog: 1000
    repairBacklog: 1000
