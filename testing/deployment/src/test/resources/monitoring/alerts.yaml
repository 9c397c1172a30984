# Series in promtool's notation, one sample a minute. `a+b` starts at a and grows by b to the end.
# A name is a job and a metric; one that does not begin with flink_ is Tidewater's own.
# One that begins with table_ is of shop_orders, unless another table follows.
healthy:
  live flink_jobmanager_job_runningTime: 600000+60000
  live flink_jobmanager_job_numRestarts: 7
  live flink_taskmanager_job_task_numRecordsIn: 0+6000
  repair flink_jobmanager_job_runningTime: 600000+60000
  repair flink_jobmanager_job_numRestarts: 0
  repair flink_taskmanager_job_task_numRecordsIn: 0+10
  maintain flink_jobmanager_job_runningTime: 600000+60000
  maintain flink_taskmanager_job_task_numRecordsIn: 0+1
  maintain upkeepRounds: 0+1
  maintain upkeepFailures: 0x9 1+0
  live table_checkpointIntervalMillis: 60000
  live table_progressAgeMillis: 59000
  live table_kafkaAgeMillis: 59000
  live table_totalRead: 0+6000
  live table_totalDead: 0+30
  live table_commitAgeMillis: 55000
  live table_consumerLag: 5500
  live table_consumerLagMillis: 58000
  live table_retentionTimeShare: 0.001
  live table_retentionSizeShare: 0.01
  live table_watermarkLagMillis: 90000
  live table_watermarkOverdueMillis: 0
  live table_repairBacklog: 20
  live table_deadLetterBacklog: 900
  live table_check_publishCheckFailed: 0
  live table_commitWaitMillis: 800
  repair table_commitWaitMillis: 0
  live table_healthAgeMillis: 290000
  live table_smallFilesInPartition: 30
  live table_deletedShare: 0.3
  live table_deletedRows: 300000
  live table_equalityDeletes: 0
  live table_snapshots: 7200
  live table_overdueSnapshots: 360
  live table_smallManifests: 30
  live table_totalIgnored: 0
  live table_commitDelayMillis: 0
  live table_tableStopped: _
  repair table_tableStopped: _
  # A second table, for the cases with many.
  live table_totalRead shop_items: _
  live table_totalDead shop_items: _
  live table_commitAgeMillis shop_items: _
  live table_commitDelayMillis shop_items: _
  live table_checkpointIntervalMillis shop_items: _
  live table_progressAgeMillis shop_items: _
  live table_kafkaAgeMillis shop_items: _
  live table_tableStopped shop_items: _
  # Only a view has these.
  live table_input_viewLagMillis: _
  live table_viewStep: _

# Each case changes some of those. `fires` is all that fires within 70 minutes, and `by` the minute by which it does.
cases:
  - name: a busy pipeline
  - name: an idle topic
    series:
      live flink_taskmanager_job_task_numRecordsIn: 6000
      live table_totalRead: 6000
      live table_totalDead: 600
      live table_commitAgeMillis: 86400000+60000
      live table_consumerLag: 0
      live table_consumerLagMillis: 0
      live table_retentionTimeShare: 0
      live table_retentionSizeShare: 0
      live table_watermarkLagMillis: 86400000+60000
  - name: an idle topic wakes with one bad record
    series:
      live table_totalRead: 0x21 1+0
      live table_totalDead: 0x21 1+0
      live table_commitAgeMillis: 86400000+60000x21 0+60000
      live table_consumerLagMillis: 0x19 1000 61000 0+0
  - name: a new table with no records yet
    series:
      live table_totalRead: 0
      live table_totalDead: 0
      live table_consumerLagMillis: 0
      live table_commitAgeMillis: _
      live table_watermarkLagMillis: _
      live table_watermarkOverdueMillis: _
  - name: an upgrade of three minutes
    series:
      live flink_jobmanager_job_runningTime: 600000+60000x9 stale _ _ 30000+60000
      live flink_jobmanager_job_numRestarts: 7x9 stale _ _ 0+0
      live flink_taskmanager_job_task_numRecordsIn: 0+6000x9 stale _ _ 0+6000
      live table_consumerLagMillis: 58000x9 stale _ _ 240000 58000+0
      live table_commitAgeMillis: 55000x9 stale _ _ 240000 55000+0
  - name: a rollback
    series:
      live table_totalRead: 900000+6000x19 500000+6000
      live table_totalDead: 90000x19 50000+0
  - name: half an hour between checkpoints
    series:
      live table_checkpointIntervalMillis: 1800000
      live table_commitAgeMillis: 0+60000x29 0+60000x29 0+60000x29
      live table_consumerLagMillis: 0+60000x29 0+60000x29 0+60000x29
  - name: a small table that is mostly deleted
    series: {live table_deletedShare: 0.9, live table_deletedRows: 9}
  - name: a table only passes over the records of others
    series:
      live table_commitDelayMillis: 600000
      live table_totalIgnored: 0+6000
      live table_totalDead: 0
      live table_commitAgeMillis: 0+60000x10 0+60000x10 0+60000
      live table_consumerLagMillis: 0+60000x10 0+60000x10 0+0
      live table_watermarkLagMillis: 86400000+60000
  - name: a table stops for two minutes
    series: {live table_tableStopped: 0x9 1 1 0+0}

  - name: a table stops, and falls behind
    fires: TidewaterTableStopped
    by: 16
    series:
      live table_tableStopped: 0x9 1+0
      live table_tableStopped shop_items: 0
      live table_commitAgeMillis: 55000x9 60000+60000
      live table_consumerLagMillis: 58000x9 60000+60000
  - name: the repair of a table is retried, and fails each time
    fires: TidewaterTableStopped
    by: 4
    series: {repair table_tableStopped: 1 1 0 1 1 0 1 1 0 1+0}
  - name: one table stalls, while another commits
    fires: TidewaterCommitsStalled
    by: 9
    series:
      live table_commitAgeMillis: 0+60000x12 55000+0
      live table_consumerLagMillis: 0+60000x12 58000+0
      live table_commitAgeMillis shop_items: 1000
      live table_commitDelayMillis shop_items: 600000
      live table_checkpointIntervalMillis shop_items: 60000
  - name: a small table's producer breaks, beside a large table
    fires: TidewaterDeadLetterFlood
    by: 27
    series:
      live table_totalDead: 0x20 3000+3000
      live table_totalRead shop_items: 0+6000000
      live table_totalDead shop_items: 0
  - name: the live job keeps crashing, and its tables differ in size
    fires: TidewaterLiveJobCrashing
    by: 8
    series:
      live flink_jobmanager_job_runningTime: 90000 150000 90000 150000 90000 150000 90000 150000+60000
      live table_totalRead: 6000
      live table_totalDead: 0
      live table_totalRead shop_items: 9000
  - name: one table of two cannot be read
    fires: TidewaterTableUnreadable
    by: 6
    series: {live table_progressAgeMillis shop_items: 0+60000, live table_kafkaAgeMillis shop_items: 0+60000}
  - name: the live job stops itself, and its JobManager stays
    fires: TidewaterLiveJobDown
    by: 15
    series:
      live flink_jobmanager_job_runningTime: 600000+60000x9 stale
      live flink_taskmanager_job_task_numRecordsIn: 0+6000x9 stale
  - name: the live job never starts
    fires: TidewaterLiveJobDown
    by: 5
    series: {live flink_jobmanager_job_runningTime: _, live flink_taskmanager_job_task_numRecordsIn: _}
  - name: the live job never runs for a minute
    fires: TidewaterLiveJobDown
    by: 5
    series: {live flink_jobmanager_job_runningTime: 20000}
  - name: the live job waits for a TaskManager
    fires: TidewaterLiveJobDown
    by: 5
    series: {live flink_taskmanager_job_task_numRecordsIn: _}
  - name: the live job's JobManager is killed every two minutes, before any commit
    fires: TidewaterLiveJobCrashing
    by: 8
    series:
      live flink_jobmanager_job_runningTime: 90000 150000 90000 150000 90000 150000 90000 150000+60000
      live table_totalRead: 6000
      live table_totalDead: 0
  - name: three deploys in a row, which all commit
    series:
      live flink_jobmanager_job_runningTime: 90000 150000 90000 150000 90000 150000 90000 150000+60000
  - name: the repair job is gone
    fires: TidewaterRepairJobDown
    by: 5
    series: {repair flink_jobmanager_job_runningTime: _}
  - name: the maintenance job is gone
    fires: TidewaterMaintainJobDown
    by: 5
    series: {maintain flink_jobmanager_job_runningTime: _}
  - name: a restart every five minutes
    fires: TidewaterJobRestarting
    by: 15
    series: {repair flink_jobmanager_job_numRestarts: 0x4 1x4 2x4 3+0}
  - name: the catalog is down, and the job restarts after five minutes
    fires: TidewaterCommitBlocked
    by: 7
    series: {live table_commitWaitMillis: 0+60000x5 stale 0+60000}
  - name: the brokers are away
    fires: TidewaterKafkaUnreachable
    by: 6
    series: {live table_kafkaAgeMillis: 0+60000, live table_consumerLagMillis: _}
  - name: the progress cannot be read, so Kafka is not asked
    fires: TidewaterTableUnreadable
    by: 6
    series: {live table_progressAgeMillis: 0+60000, live table_kafkaAgeMillis: 0+60000}
  - name: the manifests cannot be read
    fires: TidewaterTableUnreadable
    by: 31
    series: {live table_healthAgeMillis: 0+60000}
  - name: commits stop for twelve minutes
    fires: TidewaterCommitsStalled
    by: 9
    series:
      live table_commitAgeMillis: 0+60000x12 55000+0
      live table_consumerLagMillis: 0+60000x12 58000+0
  - name: the first commit takes twelve minutes
    fires: TidewaterCommitsStalled
    by: 9
    series:
      live table_commitAgeMillis: _x13 55000+0
      live table_consumerLagMillis: 0+60000x12 58000+0
  - name: the job commits, but too little
    fires: TidewaterFallingBehind
    by: 41
    series: {live table_consumerLagMillis: 0+30000}
  - name: retention by time comes near
    fires: TidewaterRetentionNear
    by: 10
    series: {live table_retentionTimeShare: 0.51}
  - name: retention by size comes near
    fires: TidewaterRetentionNear
    by: 10
    series: {live table_retentionSizeShare: 0.91}
  - name: one partition holds time back
    fires: TidewaterWatermarkStuck
    by: 26
    series: {live table_watermarkOverdueMillis: 0+60000}
  - name: all events have old times
    fires: TidewaterWatermarkOld
    by: 11
    series: {live table_watermarkLagMillis: 7300000+60000}
  - name: a producer breaks
    fires: TidewaterDeadLetterFlood
    by: 27
    series: {live table_totalDead: 0x20 3000+3000}
  - name: dead letters pile up
    fires: TidewaterDeadLetterBacklog
    by: 30
    series: {live table_deadLetterBacklog: 1001}
  - name: late events pile up
    fires: TidewaterRepairBacklog
    by: 30
    series: {live table_repairBacklog: 1001}
  - name: a check holds data back
    fires: TidewaterDataHeldBack
    by: 5
    series: {live table_check_publishCheckFailed: 1}
  - name: every round of maintenance fails
    fires: TidewaterUpkeepFailing
    by: 31
    series: {maintain upkeepFailures: 0+1}
  - name: small files
    fires: TidewaterSmallFiles
    by: 60
    series: {live table_smallFilesInPartition: 101}
  - name: deleted rows
    fires: TidewaterDeletedRows
    by: 60
    series: {live table_deletedShare: 0.41}
  - name: equality deletes
    fires: TidewaterEqualityDeletes
    by: 10
    series: {live table_equalityDeletes: 1}
  - name: many snapshots
    fires: TidewaterSnapshots
    by: 60
    series: {live table_snapshots: 20001}
  - name: snapshots that do not expire
    fires: TidewaterSnapshots
    by: 60
    series: {live table_overdueSnapshots: 721}
  - name: small manifests
    fires: TidewaterSmallManifests
    by: 60
    series: {live table_smallManifests: 101}
  - name: a view that keeps up
    series: {live table_input_viewLagMillis: 110000}
  - name: a view that is stuck
    fires: TidewaterViewBehind
    by: 26
    series: {live table_input_viewLagMillis: 0+60000}
  - name: a view that commits once an hour
    series: {live table_input_viewLagMillis: 0+60000, live table_checkpointIntervalMillis: 3600000}
  - name: three deploys of a view in a row, which all commit
    series:
      live flink_jobmanager_job_runningTime: 90000 150000 90000 150000 90000 150000 90000 150000+60000
      live table_totalRead: _
      live table_totalDead: _
      live table_viewStep: 0+1
