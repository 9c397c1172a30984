package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.ChangeLog;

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
  DMS;

  /** The tool that writes it, for any but {@link #NONE}. */
  public ChangeLog.Tool tool() {
    return ChangeLog.Tool.valueOf(name());
  }
}
