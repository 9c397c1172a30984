package io.tidewater.operators.format.internal.envelope;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordPart;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a record holds, once it is out of its encoding and its envelope: a plain row, or an entry of
 * a database's change log.
 */
public sealed interface RecordContent {

  /** The values of its row, if it has one. For a delete, that is the row before it. */
  default @Nullable Payload row() {
    return null;
  }

  /**
   * A record without an envelope.
   *
   * @param row null if the Kafka value is null
   */
  record Plain(@Nullable Payload row) implements RecordContent {}

  /**
   * Where and when a change happened.
   *
   * @param op c, u, d, r or t: create, update, delete, snapshot read or truncate
   * @param position sorts, as text, in the order of the log
   * @param committedAt in epoch milliseconds, or {@link Decoded#NO_EVENT_TIME}
   * @param table its database, schema and name, joined by dots; empty if the record names none
   * @param log the name of the connector; empty if the record has none
   */
  record Origin(
      String op, String position, long committedAt, boolean isSnapshot, String table, String log) {

    /** For a record that names neither its table nor its connector. */
    public Origin(String op, String position, long committedAt, boolean isSnapshot) {
      this(op, position, committedAt, isSnapshot, "", "");
    }
  }

  /**
   * A row as it is now.
   *
   * @param unchanged the top-level fields that are absent because an update did not change them
   */
  record Write(Origin origin, Payload after, List<String> unchanged) implements RecordContent {
    @Override
    public Payload row() {
      return after;
    }
  }

  /** What it means that an update lacks a field. */
  enum Omission {
    /** Its value is that of the version before. */
    UNCHANGED,

    /** The same, unless the source has no such column, so there need be no version before. */
    UNCHANGED_OR_GONE,

    /** The same for what MySQL may store as a blob, as it does text and JSON. The rest is null. */
    BLOB_UNCHANGED_OR_GONE;

    /** Whether the field of this column may be left out although it has a value. */
    public boolean mayHide(Column column) {
      ColumnType type = column.type();
      return this != BLOB_UNCHANGED_OR_GONE
          || column.from().size() > 1
          || type.isNested()
          || type == ColumnType.Simple.STRING
          || type == ColumnType.Simple.BINARY;
    }
  }

  /**
   * An update that may leave out what it did not change. Only the table can tell what that is.
   *
   * @param carried the names of the fields that it has, in lower case
   */
  record Update(Origin origin, Payload row, Set<String> carried, Omission omission)
      implements RecordContent {
    /** Those of these columns that it leaves as they are. */
    public List<Column> leftOutOf(List<Column> columns) {
      return columns.stream()
          .filter(column -> column.part() == RecordPart.VALUE && omission.mayHide(column))
          .filter(column -> !carried.contains(column.from().get(0).toLowerCase(Locale.ROOT)))
          .toList();
    }
  }

  /** A delete. What it says of the row may be only the key, or nothing. */
  record Delete(Origin origin, @Nullable Payload before) implements RecordContent {
    @Override
    public @Nullable Payload row() {
      return before;
    }
  }

  /** The writes and deletes of one record, in their order. There are at least two. */
  record Several(List<RecordContent> changes) implements RecordContent {
    /** The last, which is whole where the first is only the delete of a former key. */
    @Override
    public @Nullable Payload row() {
      return changes.get(changes.size() - 1).row();
    }
  }

  /** The removal of all rows. */
  record Truncate(Origin origin) implements RecordContent {}

  /** No change, such as a heartbeat. The reason is a short, fixed word. */
  record Other(String reason) implements RecordContent {}
}
