package io.tidewater.operators.source;

/** Whether a row is late, given the watermark at the time it was read. */
public enum Lateness {
  ON_TIME,
  /** Some of its windows have closed, and some have not. */
  PARTLY_LATE,
  LATE,
  /** Not late, but the live job cannot get its windows right: repair must recompute them. */
  TO_RECOMPUTE;

  /** Whether the row counts as late. */
  public boolean isLate() {
    return this == PARTLY_LATE || this == LATE;
  }
}
