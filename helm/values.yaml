# One release is one pipeline. `pipeline`, `image.repository` and `storage.path` are required.
# docs/kubernetes.md is the manual, and examples/ has whole files.

# The pipeline file, as text: write `pipeline: |` and indent the file below it, or pass
# `--set-file pipeline=orders.yaml`. A map is refused, since Helm would reorder its columns.
# It must name source.brokers and catalog. Write secrets as ${NAME} or ${file:/path}.
pipeline: ""

# An image built from the Dockerfile.
image:
  repository: ""
  tag: ""                   # Default: the chart's appVersion.
  digest: ""                # sha256:..., which beats the tag.
  pullPolicy: IfNotPresent
  pullSecrets: []           # Names of Secrets.

# Where Flink keeps its own state. The table's files are the catalog's business.
storage:
  path: ""                  # Such as s3://bucket/flink/orders. It gets checkpoints/, savepoints/ and ha/.
  s3:
    endpoint: ""            # For a store other than Amazon's.
    pathStyleAccess: false
  plugin: ""                # The image has S3 on. For another store, a jar in its /opt/flink/opt.

# Every pod gets these, in Kubernetes' own form. A secret must come through valueFrom or envFrom.
env: []
envFrom: []

# Names of Secrets. Every pod gets their keys as the files /etc/tidewater/secrets/<name>/<key>.
secretFiles: []

# Savepoints fix this, so it can change only with upgradeMode: stateless.
maxParallelism: 720

# The job that reads the source topics: the FlinkDeployment <release>.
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
  skipMissing: false        # Go on past offsets that Kafka no longer has. Turn it off afterwards.
  autoscaler:
    enabled: false
    minParallelism: 1
    maxParallelism: 12
    targetUtilization: 0.7
  # Here and in the other jobs, these three override the top-level ones, key by key.
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# The job that reads held late events: <release>-repair.
repair:
  enabled: auto             # Or true or false. auto: for a rollup and for late.policy: hold, which need it.
  state: running
  parallelism: 1
  restartNonce: 0
  skipMissing: false
  force: false              # Here and below, gives the job --force. Turn it off afterwards.
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# Compaction, expiry and orphan removal: <release>-maintain.
maintain:
  enabled: true             # With false, the live job does the upkeep itself.
  state: running
  restartNonce: 0
  jobManager: {}
  taskManager: {indexMemory: 0Mi}
  flinkConfiguration: {}

# One pass over the dead letters: <release>-replay. Other upgrades do not run it again.
replay:
  enabled: false
  nonce: 0                  # Change it for another pass.
  parallelism: 1
  skipMissing: false
  force: false
  jobManager: {}
  taskManager: {}
  flinkConfiguration: {}

# One erasure: <release>-erase. Its receipt is in the JobManager's log. Every job needs
# TIDEWATER_SECRET first. It runs again only if one of the next four values changes.
erase:
  enabled: false
  column: ""
  valuesSecret: ""          # The name of a Secret that holds the subjects, one on each line,
  valuesKey: values         # under this key.
  nonce: 0                  # Change it for new subjects in the same Secret.
  jobManager: {memory: 2Gi} # The work is done there.
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# One backfill from a table of the pipeline's catalog: <release>-backfill.
backfill:
  enabled: false
  sourceTable: ""
  allowRepeats: false
  nonce: 0                  # Change it to run again. One that failed goes on from where it was.
  force: false
  jobManager: {memory: 4Gi, disk: 10Gi} # The work is done there, and the whole key index is on its disk.
  taskManager: {cpu: 0.5, memory: 1536Mi, indexMemory: 0Mi, disk: 1Gi}
  flinkConfiguration: {}

# One recomputation of a rollup's closed windows: <release>-restate.
restate:
  enabled: false
  from: ""                  # Instants with their zone, in quotes, such as "2026-03-02T00:00:00Z".
  to: ""
  nonce: 0
  force: false
  jobManager: {memory: 4Gi, disk: 10Gi}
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
  replicas: 1               # More are standbys, which shorten a fail-over.
  cpu: 0.5
  memory: 1536Mi
  disk: 2Gi

taskManager:
  slots: 1
  cpu: 1
  memory: 2Gi               # For Flink and its JVM. The pod asks for this plus indexMemory.
  indexMemory: 1Gi          # Left free for the page cache, in which the key index lives.
  disk: 10Gi                # /tmp: the index, RocksDB, sort files and uploads.
  storageClass: ""          # Take the disk from this class, as an ephemeral volume, and not from the node.

# More Flink options, or the operator's, for every job.
flinkConfiguration: {}

# For every pod, in Kubernetes' own form.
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
  annotations: {}           # For both, as to bind a cloud identity.

rbac:
  create: true

# Flink's ports have no authentication, so only the release's own pods may reach all of them.
# The lists are in Kubernetes' own form.
networkPolicy:
  enabled: true
  operator: []              # Peers that may reach the REST port. Default: pods of any namespace with the
                            # label app.kubernetes.io/name: flink-kubernetes-operator.
  metrics: []               # Peers that may reach the port `metrics`. Default: all.
  ingress: []               # Further rules, as for a proxy in front of the web UI or a sidecar's port.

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
    watermarkLagMinutes: 0  # 0 is off, since old events need be no fault.
    deadLetterPercent: 1
    deadLetterBacklog: 1000
    repairBacklog: 1000
