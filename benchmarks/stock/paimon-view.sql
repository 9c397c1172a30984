-- Comes before each query of view-pace. The checkpoints and mini-batches are those of the views.
SET 'execution.checkpointing.interval' = '1s';
SET 'state.backend.rocksdb.memory.partitioned-index-filters' = 'true';
SET 'state.backend.rocksdb.compaction.level.max-size-level-base' = '8mb';
SET 'state.backend.rocksdb.compaction.level.use-dynamic-size' = 'true';
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '5s';
SET 'table.exec.mini-batch.size' = '20000';

CREATE CATALOG inputs WITH ('type' = 'paimon', 'warehouse' = 'file://${INPUTS}/paimon');
CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = 'file://${FOLDER}/paimon');

CREATE TEMPORARY VIEW orders AS SELECT * FROM inputs.`default`.orders /*+ OPTIONS(
  'scan.snapshot-id' = '1', 'scan.bounded.watermark' = '1', 'continuous.discovery-interval' = '50ms'
) */;

CREATE TEMPORARY VIEW customers AS SELECT * FROM inputs.`default`.customers /*+ OPTIONS(
  'scan.snapshot-id' = '1', 'scan.bounded.watermark' = '1', 'continuous.discovery-interval' = '50ms'
) */;
