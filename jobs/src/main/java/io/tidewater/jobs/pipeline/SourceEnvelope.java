package io.tidewater.jobs.pipeline;

/** What a record's value has around its rows, whatever its encoding. */
public enum SourceEnvelope {
  /** The value is the row. */
  NONE,
  DEBEZIUM,
  CANAL,
  MAXWELL,
  /** Oracle GoldenGate's. */
  OGG,
  /** That of AWS's Database Migration Service. */
  DMS
}
