package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What rows look like and what a record needs to become one, whatever its encoding.
 *
 * @param eventTime the column with the event time; may be {@code _kafka_timestamp}
 * @param key the key columns; empty if rows are only appended
 * @param orderBy the columns that order a key's versions; may name Kafka columns
 * @param required further columns that a row, but not a delete, must have a value for
 */
public record RowShape(
    List<Column> columns,
    UnknownFields unknownFields,
    String eventTime,
    List<String> key,
    List<String> orderBy,
    Set<String> required,
    @Nullable Deletes deletes)
    implements Serializable {

  /** What becomes of a field that no column takes. */
  public enum UnknownFields {
    KEEP,
    IGNORE,
    REJECT
  }

  /** How a Kafka key is written. */
  public enum KeyFormat {
    STRING,
    JSON
  }

  /**
   * Which records delete their key. One with a null value does if {@code orderBy} names only Kafka
   * columns.
   *
   * @param keyFormat how to read the Kafka key of a delete whose value lacks the key columns
   */
  public record Deletes(KeyFormat keyFormat, @Nullable DeleteWhen when) implements Serializable {}

  /** A record is a delete when the text of the scalar at {@code field} is {@code value}. */
  public record DeleteWhen(List<String> field, String value) implements Serializable {}

  /** The columns of a row, in order: the user's, {@code _extra} if kept, then Kafka's. */
  public List<Column> rowColumns() {
    List<Column> all = new ArrayList<>(columns);
    if (unknownFields == UnknownFields.KEEP) {
      all.add(SystemColumns.EXTRA);
    }
    all.addAll(SystemColumns.KAFKA);
    return List.copyOf(all);
  }

  /** The same shape, with these columns required. */
  public RowShape requiring(Set<String> names) {
    return new RowShape(
        columns, unknownFields, eventTime, key, orderBy, Set.copyOf(names), deletes);
  }
}
