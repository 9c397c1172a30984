package io.tidewater.operators.decode;

import org.apache.flink.table.data.RowData;

/** What a record turned out to be. */
public sealed interface Decoded {

  /** The event time of a record that has none, such as a delete by a null value. */
  long NO_EVENT_TIME = Long.MIN_VALUE;

  /**
   * A row, or a delete if its kind is {@code RowKind.DELETE}. A delete is sure to have only its key
   * and version columns. The row is never changed or reused afterwards.
   *
   * @param eventTime in epoch milliseconds, rounded down; or {@link #NO_EVENT_TIME}
   */
  record Row(RowData row, long eventTime) implements Decoded {}

  /** A record that cannot become a row. The reason names the field at fault. */
  record Dead(String reason) implements Decoded {}

  /** A record that is meant to produce nothing. The reason is a short, fixed word. */
  record Ignored(String reason) implements Decoded {}
}
