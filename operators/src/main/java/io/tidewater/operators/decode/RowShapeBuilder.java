package io.tidewater.operators.decode;

import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link RowShape}.
 *
 * <pre>{@code
 * RowShape shape =
 *     RowShape.builder()
 *         .column("sensor", STRING)
 *         .requiredColumn("celsius", DOUBLE)
 *         .column("at", TIMESTAMPTZ)
 *         .eventTime("at")
 *         .key("sensor")
 *         .build();
 * }</pre>
 */
public final class RowShapeBuilder {
  private final List<Column> columns = new ArrayList<>();
  private final Set<String> required = new HashSet<>();
  private UnknownFields unknownFields = UnknownFields.IGNORE;
  private String eventTime = SystemColumns.TIMESTAMP.name();
  private List<String> key = List.of();
  private List<String> orderBy = List.of();
  private @Nullable KeyFormat keyFormat;
  private @Nullable DeleteWhen deleteWhen;
  private boolean isPartial;

  RowShapeBuilder() {}

  /** Adds a column that is read from the top-level field of the same name, and may be null. */
  public RowShapeBuilder column(String name, ColumnType type) {
    return column(Column.of(name, type));
  }

  /** Adds a column that is read from a nested field, or has options. */
  public RowShapeBuilder column(Column column) {
    String name = column.name();
    if (name.isEmpty()) {
      throw new IllegalArgumentException("A column needs a name");
    }
    if (Stream.concat(Stream.of(SystemColumns.EXTRA), SystemColumns.KAFKA.stream())
        .anyMatch(system -> system.name().equalsIgnoreCase(name))) {
      throw new IllegalArgumentException(
          "Column " + name + " is filled in by the decoder; do not declare it");
    }
    if (columns.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
      throw new IllegalArgumentException("Column " + name + " is declared twice");
    }
    columns.add(column);
    return this;
  }

  /** Adds a column that must have a value. A record without one is a dead letter. */
  public RowShapeBuilder requiredColumn(String name, ColumnType type) {
    return requiredColumn(Column.of(name, type));
  }

  /** The same, for a column that is read from a nested field, or has options. */
  public RowShapeBuilder requiredColumn(Column column) {
    column(column);
    required.add(column.name());
    return this;
  }

  /** Says what becomes of a field that no column takes. Default: it is ignored. */
  public RowShapeBuilder unknownFields(UnknownFields policy) {
    this.unknownFields = policy;
    return this;
  }

  /** Names the timestamp column that holds the event time. Default: {@code _kafka_timestamp}. */
  public RowShapeBuilder eventTime(String column) {
    this.eventTime = column;
    return this;
  }

  /** Names the columns that identify a row. By default there are none, and rows are appended. */
  public RowShapeBuilder key(String... names) {
    this.key = List.of(names);
    return this;
  }

  /**
   * Names the columns that tell which of a key's versions is newer. Default: the event time. If
   * they are all Kafka columns, such as {@code _kafka_offset}, a null value deletes its key.
   */
  public RowShapeBuilder orderBy(String... names) {
    this.orderBy = List.of(names);
    return this;
  }

  /** Makes a field that a record lacks leave its column alone. A null that is sent is a value. */
  public RowShapeBuilder partial() {
    this.isPartial = true;
    return this;
  }

  /** Takes a record for a delete of its key when this top-level field has this text. */
  public RowShapeBuilder deleteWhen(String field, String value) {
    this.deleteWhen = new DeleteWhen(List.of(field), value);
    return this;
  }

  /**
   * Says how to read the Kafka key of a delete whose value lacks the key columns. Default: as plain
   * text for one key column, and as a JSON object for several.
   */
  public RowShapeBuilder keyFormat(KeyFormat format) {
    this.keyFormat = format;
    return this;
  }

  /**
   * Makes the shape.
   *
   * @throws IllegalArgumentException if a setting names a column that is absent or of a wrong type
   */
  public RowShape build() {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("Declare at least one column");
    }
    if (key.isEmpty() && (!orderBy.isEmpty() || deleteWhen != null || keyFormat != null)) {
      throw new IllegalArgumentException("orderBy, deleteWhen and keyFormat need a key");
    }
    if (key.isEmpty() && isPartial) {
      throw new IllegalArgumentException("Partial updates need a key");
    }
    if (key.size() > 1 && keyFormat == KeyFormat.STRING) {
      throw new IllegalArgumentException(
          "A Kafka key in plain text cannot give the several key columns " + key);
    }
    if (!typeOf(eventTime, "eventTime").isTimestamp()) {
      throw new IllegalArgumentException(
          "eventTime names " + eventTime + ", which is not a timestamp column");
    }
    requireComparable(key, "key");
    requireComparable(orderBy, "orderBy");
    for (String name : key) {
      ColumnType type = typeOf(name, "key");
      if (type == ColumnType.Simple.FLOAT || type == ColumnType.Simple.DOUBLE) {
        throw new IllegalArgumentException(
            "key names " + name + ", which is not exact; use a LONG or a decimal");
      }
    }
    KeyFormat usualKeys = key.size() > 1 ? KeyFormat.JSON : KeyFormat.STRING;
    RowShape shape =
        new RowShape(
            List.copyOf(columns),
            unknownFields,
            eventTime,
            key,
            orderBy.isEmpty() && !key.isEmpty() ? List.of(eventTime) : orderBy,
            Set.copyOf(required),
            key.isEmpty()
                ? null
                : new Deletes(keyFormat == null ? usualKeys : keyFormat, deleteWhen));
    return isPartial ? shape.partial() : shape;
  }

  private void requireComparable(List<String> names, String setting) {
    if (Set.copyOf(names).size() < names.size()) {
      throw new IllegalArgumentException(setting + " names a column twice: " + names);
    }
    for (String name : names) {
      ColumnType type = typeOf(name, setting);
      if (type.isNested()) {
        throw new IllegalArgumentException(
            setting
                + " names "
                + name
                + ", which is "
                + (type == ColumnType.Simple.VARIANT ? "a variant" : "a struct, a list or a map"));
      }
    }
  }

  private ColumnType typeOf(String name, String setting) {
    return Stream.concat(columns.stream(), SystemColumns.KAFKA.stream())
        .filter(column -> column.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s names %s, but the columns are %s"
                        .formatted(setting, name, columns.stream().map(Column::name).toList())))
        .type();
  }
}
