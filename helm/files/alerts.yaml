# The alerts, which templates/prometheusrule.yaml completes:
#   ${live}, ${repair}, ${maintain}  the labels of one of the release's jobs
#   ${release}                       those of all its jobs
#   ${name}                          the value monitoring.alerts.name
#   needs                            a job that must be enabled and not suspended, or a value that must be above 0
#   runbook                          a file in docs/runbooks
# An unknown gauge is NaN, which never crosses a threshold.

# A job that has ended has no metrics. One that keeps failing never runs for a minute, and one that
# waits for slots has no tasks.
- alert: TidewaterLiveJobDown
  needs: live
  severity: critical
  runbook: job-down.md
  summary: The live job is gone, has stopped itself, or cannot stay up.
  for: ${downMinutes}m
  expr: |-
    absent(
      max(flink_jobmanager_job_runningTime{${live}}) > 60000
      and count(flink_taskmanager_job_task_numRecordsIn{${live}})
    )

# Each restart removes the gauges and resets the other alerts' timers, so they would miss this.
- alert: TidewaterLiveJobCrashing
  needs: live
  severity: critical
  runbook: job-down.md
  summary: The live job keeps restarting, and commits nothing in between.
  expr: |-
    resets(max(flink_jobmanager_job_runningTime{${live}})[20m:30s]) >= 3
    unless on () max by (table) (max_over_time(flink_taskmanager_job_task_operator_tidewater_table_totalRead{${live}}[20m])) > min by (table) (min_over_time(flink_taskmanager_job_task_operator_tidewater_table_totalRead{${live}}[20m]))
    unless on () max(max_over_time(flink_taskmanager_job_task_operator_tidewater_table_viewStep{${live}}[20m])) > min(min_over_time(flink_taskmanager_job_task_operator_tidewater_table_viewStep{${live}}[20m]))

- alert: TidewaterRepairJobDown
  needs: repair
  severity: warning
  runbook: job-down.md
  summary: The repair job is gone, has stopped itself, or cannot stay up.
  for: ${downMinutes}m
  expr: |-
    absent(
      max(flink_jobmanager_job_runningTime{${repair}}) > 60000
      and count(flink_taskmanager_job_task_numRecordsIn{${repair}})
    )

- alert: TidewaterMaintainJobDown
  needs: maintain
  severity: warning
  runbook: job-down.md
  summary: The maintenance job is gone, has stopped itself, or cannot stay up.
  for: ${downMinutes}m
  expr: |-
    absent(
      max(flink_jobmanager_job_runningTime{${maintain}}) > 60000
      and count(flink_taskmanager_job_task_numRecordsIn{${maintain}})
    )

- alert: TidewaterJobRestarting
  severity: warning
  runbook: job-down.md
  summary: The {{ $labels.app_kubernetes_io_component }} job has restarted three times or more in half an hour.
  expr: |-
    sum by (app_kubernetes_io_component) (increase(flink_jobmanager_job_numRestarts{${release}}[30m])) >= 3

# A table that is retried runs for a moment each time, which must not end the alert.
- alert: TidewaterTableStopped
  severity: critical
  runbook: stopped-table.md
  summary: The {{ $labels.app_kubernetes_io_component }} job has stopped writing {{ $labels.table }}, and goes on with its other tables.
  for: 3m
  expr: |-
    max by (app_kubernetes_io_component, table) (avg_over_time(flink_taskmanager_job_task_operator_tidewater_table_tableStopped{${release}}[5m])) > 0.5

# The job gives up and restarts after five minutes. max_over_time keeps the alert firing meanwhile.
- alert: TidewaterCommitBlocked
  severity: critical
  runbook: outage.md
  summary: The {{ $labels.app_kubernetes_io_component }} job has tried for over two minutes to commit to {{ $labels.table }}.
  expr: |-
    max by (app_kubernetes_io_component, table) (max_over_time(flink_taskmanager_job_task_operator_tidewater_table_commitWaitMillis{${release}}[3m])) > 120000

# A job that waits for its brokers looks idle. Kafka is polled only if the table could be read.
- alert: TidewaterKafkaUnreachable
  severity: critical
  runbook: falling-behind.md
  summary: Kafka has not answered the live job for five minutes.
  expr: |-
    max(
      max by (table) (flink_taskmanager_job_task_operator_tidewater_table_kafkaAgeMillis{${live}}) > 300000
      unless max by (table) (flink_taskmanager_job_task_operator_tidewater_table_progressAgeMillis{${live}}) > 150000
    )

- alert: TidewaterTableUnreadable
  severity: warning
  runbook: outage.md
  summary: Table {{ $labels.table }} cannot be read for its metrics, so the alerts that depend on them cannot fire.
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_progressAgeMillis{${live}}) > 300000
    or max by (table) (flink_taskmanager_job_task_operator_tidewater_table_healthAgeMillis{${live}}) > 1800000

# An idle job commits nothing either, so only waiting records count. A new table has no commit age.
# One that passes over the records of others may put its commits off, and a stopped one has its own alert.
- alert: TidewaterCommitsStalled
  severity: critical
  runbook: falling-behind.md
  summary: Records are waiting, and the live job commits nothing to {{ $labels.table }}.
  for: 3m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_consumerLagMillis{${live}}) - max by (table) (flink_taskmanager_job_task_operator_tidewater_table_commitDelayMillis{${live}}) > clamp_min(3 * max by (table) (flink_taskmanager_job_task_operator_tidewater_table_checkpointIntervalMillis{${live}}), ${stalledMinutes} * 60000)
    unless max by (table) (flink_taskmanager_job_task_operator_tidewater_table_commitAgeMillis{${live}}) - max by (table) (flink_taskmanager_job_task_operator_tidewater_table_commitDelayMillis{${live}}) < clamp_min(3 * max by (table) (flink_taskmanager_job_task_operator_tidewater_table_checkpointIntervalMillis{${live}}), ${stalledMinutes} * 60000)
    unless max by (table) (max_over_time(flink_taskmanager_job_task_operator_tidewater_table_tableStopped{${live}}[5m])) > 0

- alert: TidewaterFallingBehind
  severity: warning
  runbook: falling-behind.md
  summary: Table {{ $labels.table }} is far behind Kafka.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_consumerLagMillis{${live}}) - max by (table) (flink_taskmanager_job_task_operator_tidewater_table_commitDelayMillis{${live}}) > clamp_min(3 * max by (table) (flink_taskmanager_job_task_operator_tidewater_table_checkpointIntervalMillis{${live}}), ${behindMinutes} * 60000)
    unless max by (table) (max_over_time(flink_taskmanager_job_task_operator_tidewater_table_tableStopped{${live}}[5m])) > 0

# A view that has never been computed has no lag. A later rebuild counts, as readers see old rows meanwhile.
- alert: TidewaterViewBehind
  severity: warning
  runbook: view.md
  summary: View {{ $labels.table }} is far behind one of its inputs.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_input_viewLagMillis{${live}}) > clamp_min(3 * max by (table) (flink_taskmanager_job_task_operator_tidewater_table_checkpointIntervalMillis{${live}}), ${behindMinutes} * 60000)

- alert: TidewaterRetentionNear
  severity: critical
  runbook: offsets-expired.md
  summary: Kafka may soon delete records that {{ $labels.table }} lacks.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_retentionTimeShare{${live}}) > 0.5
    or max by (table) (flink_taskmanager_job_task_operator_tidewater_table_retentionSizeShare{${live}}) > 0.9

- alert: TidewaterWatermarkStuck
  severity: warning
  runbook: stuck-watermark.md
  summary: The watermark of {{ $labels.table }} is far behind the newest event.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_watermarkOverdueMillis{${live}}) > ${watermarkOverdueMinutes} * 60000

# The records of other tables are ignored ones, and move no watermark.
- alert: TidewaterWatermarkOld
  needs: watermarkLagMinutes
  severity: warning
  runbook: stuck-watermark.md
  summary: Records arrive, but the watermark of {{ $labels.table }} is far behind the clock.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_watermarkLagMillis{${live}}) > ${watermarkLagMinutes} * 60000
    and sum by (table) (delta(flink_taskmanager_job_task_operator_tidewater_table_totalRead{${live}}[5m])) - sum by (table) (delta(flink_taskmanager_job_task_operator_tidewater_table_totalIgnored{${live}}[5m])) > 0.5

# The totals are the table's, so they fall in a rollback, which increase() would take for a restart.
- alert: TidewaterDeadLetterFlood
  severity: warning
  runbook: dead-letters.md
  summary: Many of the new records of {{ $labels.table }} are dead letters.
  for: 5m
  expr: |-
    sum by (table) (delta(flink_taskmanager_job_task_operator_tidewater_table_totalDead{${live}}[15m])) > ${deadLetterPercent} / 100 * sum by (table) (delta(flink_taskmanager_job_task_operator_tidewater_table_totalRead{${live}}[15m]))
    and sum by (table) (delta(flink_taskmanager_job_task_operator_tidewater_table_totalDead{${live}}[15m])) >= 10

- alert: TidewaterDeadLetterBacklog
  severity: info
  runbook: dead-letters.md
  summary: Many dead letters of {{ $labels.table }} have not been replayed.
  for: 30m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_deadLetterBacklog{${live}}) > ${deadLetterBacklog}

- alert: TidewaterRepairBacklog
  severity: warning
  runbook: repair-backlog.md
  summary: Many late events are not in {{ $labels.table }} yet.
  for: 30m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_repairBacklog{${live}}) > ${repairBacklog}

- alert: TidewaterDataHeldBack
  severity: critical
  runbook: held-data.md
  summary: The check {{ $labels.check }} keeps new data from main of {{ $labels.table }}.
  for: 5m
  expr: |-
    max by (table, check) (flink_taskmanager_job_task_operator_tidewater_table_check_publishCheckFailed{${live}}) > 0

- alert: TidewaterUpkeepFailing
  severity: warning
  runbook: table-health.md
  summary: Most maintenance rounds fail.
  for: 30m
  expr: |-
    sum(increase(flink_taskmanager_job_task_operator_tidewater_upkeepFailures{${release}}[30m])) > 0.5 * sum(increase(flink_taskmanager_job_task_operator_tidewater_upkeepRounds{${release}}[30m]))

# These thresholds match `tidewater status`, and are above what normal maintenance leaves.
- alert: TidewaterSmallFiles
  severity: warning
  runbook: table-health.md
  summary: A partition of {{ $labels.table }} has over 100 small files.
  for: 1h
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_smallFilesInPartition{${live}}) > 100

- alert: TidewaterDeletedRows
  severity: warning
  runbook: table-health.md
  summary: Over 40% of the stored rows of {{ $labels.table }} are deleted.
  for: 1h
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_deletedShare{${live}}) > 0.4
    and max by (table) (flink_taskmanager_job_task_operator_tidewater_table_deletedRows{${live}}) > 1000

- alert: TidewaterEqualityDeletes
  severity: warning
  runbook: table-health.md
  summary: Another writer has left equality deletes in {{ $labels.table }}.
  for: 10m
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_equalityDeletes{${live}}) > 0

- alert: TidewaterSnapshots
  severity: warning
  runbook: table-health.md
  summary: Table {{ $labels.table }} has too many snapshots, or they do not expire.
  for: 1h
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_snapshots{${live}}) > 20000
    or max by (table) (flink_taskmanager_job_task_operator_tidewater_table_overdueSnapshots{${live}}) > clamp_min(max by (table) (flink_taskmanager_job_task_operator_tidewater_table_snapshots{${live}}) / 10, 100)

- alert: TidewaterSmallManifests
  severity: warning
  runbook: table-health.md
  summary: Table {{ $labels.table }} has over 100 small manifests.
  for: 1h
  expr: |-
    max by (table) (flink_taskmanager_job_task_operator_tidewater_table_smallManifests{${live}}) > 100
