-- Comes before every other script. The harness adds the Iceberg catalog and its tables.
SET 'pipeline.object-reuse' = 'true';
SET 'state.backend.type' = 'rocksdb';
SET 'state.backend.rocksdb.use-bloom-filter' = 'true';
SET 'execution.checkpointing.incremental' = 'true';
SET 'taskmanager.memory.managed.size' = '1g';
SET 'table.local-time-zone' = 'UTC';
SET 'table.exec.sink.upsert-materialize' = 'NONE';
