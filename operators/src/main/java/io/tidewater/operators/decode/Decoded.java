package io.tidewater.operators.decode;

import java.util.List;
import org.apache.flink.table.data.RowData;

/** What a record turned out to be. */
public sealed interface Decoded {

  /** The event time of a record that has none, such as a delete by a null value. */
  long NO_EVENT_TIME = Long.MIN_VALUE;

  /** The schema of a row that is of its format's {@link RecordFormat#rowType}. */
  int DECLARED_SCHEMA = -1;

  /**
   * A row, or a delete if its kind is {@code RowKind.DELETE}. A delete is sure to have only its key
   * and version columns. The row is never changed or reused afterwards.
   *
   * @param eventTime in epoch milliseconds, rounded down; or {@link #NO_EVENT_TIME}
   * @param schema {@link #DECLARED_SCHEMA}, or the id of the evolved schema that the row has
   * @param unchanged the positions of columns whose values are those of the key's previous version
   * @param hasMisfit whether {@code _extra} keeps a value that its column cannot hold
   */
  record Row(RowData row, long eventTime, int schema, List<Integer> unchanged, boolean hasMisfit)
      implements Decoded {
    /** A row whose values all fit their columns. */
    public Row(RowData row, long eventTime, int schema, List<Integer> unchanged) {
      this(row, eventTime, schema, unchanged, false);
    }

    /** The same row, marked as one with a misfit. */
    public Row withMisfit() {
      return new Row(row, eventTime, schema, unchanged, true);
    }

    /** A whole row of the declared schema. */
    public Row(RowData row, long eventTime) {
      this(row, eventTime, DECLARED_SCHEMA, List.of());
    }
  }

  /** Deletes all rows up to this one's version. It has only its version columns. */
  record Truncate(RowData version) implements Decoded {}

  /** A record that the job must not go past. The reason is a sentence that says what to do. */
  record Stop(String reason) implements Decoded {}

  /** A record that cannot be decoded until a service answers again. */
  record Wait(String reason) implements Decoded {}

  /** A record that cannot become a row. The reason names the field at fault. */
  record Dead(String reason) implements Decoded {}

  /** A record that is meant to produce nothing. The reason is a short, fixed word. */
  record Ignored(String reason) implements Decoded {}
}
