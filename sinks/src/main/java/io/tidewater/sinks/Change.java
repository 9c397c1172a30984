package io.tidewater.sinks;

import io.tidewater.sinks.internal.rows.RowForms;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import org.apache.flink.table.data.RowData;

/**
 * What the sink takes. A row's kind is not read. Its {@code schema} is {@link #DECLARED_SCHEMA} for
 * a row of the sink's {@link TableSink#rowType}. Otherwise it is the id of one of the table's
 * schemas, and the row comes from {@link EvolvedRows}.
 */
public sealed interface Change {
  /** The schema of rows that have the columns which the sink was built with. */
  int DECLARED_SCHEMA = RowForms.DECLARED_SCHEMA;

  /** A row to append or, if the sink has a key, to keep if it is its key's newest. */
  record Upsert(RowData row, int schema) implements Change {
    /** A row of the declared schema. */
    public Upsert(RowData row) {
      this(row, DECLARED_SCHEMA);
    }
  }

  /** Deletes the key's rows up to this row's version. Only key and version columns are read. */
  record Delete(RowData row, int schema) implements Change {
    /** A row of the declared schema. */
    public Delete(RowData row) {
      this(row, DECLARED_SCHEMA);
    }
  }

  /**
   * For a {@link TableSinkBuilder#partial} sink: an upsert that leaves some columns as they are.
   *
   * @param absent the positions of the columns that it does not carry, whose values are not read;
   *     none is of the key or the version
   */
  record Partial(RowData row, int schema, List<Integer> absent) implements Change {
    /** A row of the declared schema. */
    public Partial(RowData row, List<Integer> absent) {
      this(row, DECLARED_SCHEMA, absent);
    }
  }

  /**
   * An upsert that takes some values from the newest earlier version of its key, even one that
   * arrives later. If none has arrived, or one of those values is null there, it goes to the sink's
   * {@link Rejections}.
   *
   * @param unchanged the positions of those columns; none is of the key or the version
   * @param receipt what the rejections are told of it
   */
  @SuppressWarnings("ArrayRecordComponent") // It may be as large as a record.
  record Patch(RowData row, int schema, List<Integer> unchanged, byte[] receipt)
      implements Change {}

  /**
   * Deletes the rows of all keys up to a version, those that arrive later too.
   *
   * @param version a row of the declared schema, of which only the version columns are read
   */
  record Truncate(RowData version) implements Change {}

  /** Offsets and counts, which are stored in the same snapshot as the rows sent with them. */
  record Read(Advance advance) implements Change {}
}
