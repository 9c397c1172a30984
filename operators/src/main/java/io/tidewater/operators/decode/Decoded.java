package io.tidewater.operators.decode;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** What a record turned out to be. */
public sealed interface Decoded {

  /** The event time of a record that has none, such as a delete by a null value. */
  long NO_EVENT_TIME = Long.MIN_VALUE;

  /** The schema of a row that is of its format's {@link RecordFormat#rowType}. */
  int DECLARED_SCHEMA = -1;

  /**
   * The rows and deletes that the record gives, in their order; none unless it is such a record.
   */
  default List<Row> rows() {
    return this instanceof Row row ? List.of(row) : List.of();
  }

  /**
   * Puts each of its rows through a step. The record is ignored if the step ignores them all, and
   * shares the fate of the first for which the step gives anything else than a row.
   */
  default Decoded mapRows(Function<Row, Decoded> step) {
    if (this instanceof Rows several) {
      return Rows.of(several.rows(), step);
    }
    return this instanceof Row row ? step.apply(row) : this;
  }

  /**
   * A row, or a delete if its kind is {@code RowKind.DELETE}. A delete is sure to have only its key
   * and version columns. The row is never changed or reused afterwards.
   *
   * @param eventTime in epoch milliseconds, rounded down; or {@link #NO_EVENT_TIME}
   * @param schema {@link #DECLARED_SCHEMA}, or the id of the evolved schema that the row has
   * @param unchanged the positions of columns whose values are those of the key's previous version
   * @param hasMisfit whether {@code _extra} keeps a value that its column cannot hold
   * @param absent in a {@link RowShape#isPartial partial} update or a change, the positions of the
   *     columns that it does not carry. Unlike the unchanged ones, they need no earlier value
   */
  record Row(
      RowData row,
      long eventTime,
      int schema,
      List<Integer> unchanged,
      boolean hasMisfit,
      List<Integer> absent)
      implements Decoded {
    /** A row that is no partial update. */
    public Row(
        RowData row, long eventTime, int schema, List<Integer> unchanged, boolean hasMisfit) {
      this(row, eventTime, schema, unchanged, hasMisfit, List.of());
    }

    /** The positions of the unchanged columns and of the absent ones. */
    public List<Integer> notCarried() {
      return unchanged.isEmpty()
          ? absent
          : Stream.concat(unchanged.stream(), absent.stream()).distinct().toList();
    }

    /** The same row, as a partial update that does not carry the columns at these positions. */
    public Row lacking(List<Integer> positions) {
      return positions.isEmpty() && absent.isEmpty()
          ? this
          : new Row(row, eventTime, schema, unchanged, hasMisfit, positions);
    }

    /** A row whose values all fit their columns. */
    public Row(RowData row, long eventTime, int schema, List<Integer> unchanged) {
      this(row, eventTime, schema, unchanged, false);
    }

    /** The same row, marked as one with a misfit. */
    public Row withMisfit() {
      return new Row(row, eventTime, schema, unchanged, true, absent);
    }

    /** A whole row of the declared schema. */
    public Row(RowData row, long eventTime) {
      this(row, eventTime, DECLARED_SCHEMA, List.of());
    }
  }

  /**
   * The rows and deletes of a record that gives more than one. They land together or not at all, so
   * none may leave values {@linkplain Row#unchanged unchanged}: the sink could still reject it.
   */
  record Rows(List<Row> rows) implements Decoded {
    /** Checks and copies the rows. */
    public Rows {
      rows = List.copyOf(rows);
      if (rows.size() < 2 || rows.stream().anyMatch(row -> !row.unchanged().isEmpty())) {
        throw new IllegalArgumentException("Give at least two rows, with no unchanged values");
      }
    }

    /** Decodes the parts of one record, as {@link #mapRows} describes. There must be a part. */
    public static <T> Decoded of(List<T> parts, Function<T, Decoded> step) {
      List<Row> rows = new ArrayList<>(parts.size());
      Decoded outcome = null;
      for (T part : parts) {
        outcome = step.apply(part);
        if (outcome instanceof Row row) {
          rows.add(row);
        } else if (!(outcome instanceof Ignored)) {
          return outcome;
        }
      }
      if (rows.isEmpty()) {
        return Objects.requireNonNull(outcome);
      }
      return rows.size() == 1 ? rows.get(0) : new Rows(rows);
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
