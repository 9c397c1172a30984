package io.tidewater.operators.decode;

import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.io.Serializable;
import java.util.List;

/**
 * A top-level column.
 *
 * @param from the field names that lead from the top of a record to the column's value, or a path
 *     into another {@link RecordPart}
 */
public record Column(String name, ColumnType type, List<String> from, ColumnOptions options)
    implements Serializable {
  /** A column without options. */
  public Column(String name, ColumnType type, List<String> from) {
    this(name, type, from, ColumnOptions.NONE);
  }

  /** A column that is read from the top-level field of the same name. */
  public static Column of(String name, ColumnType type) {
    return new Column(name, type, List.of(name));
  }

  /** The part of a record that it is read from. */
  public RecordPart part() {
    return RecordPart.of(from);
  }

  /**
   * Where a value would have the same data: the path within the column's own part, or the column's
   * name if that is the whole key.
   */
  public List<String> namesake() {
    List<String> path = RecordPart.within(from);
    return path.isEmpty() ? List.of(name) : path;
  }

  /** The same column, of another type. */
  public Column withType(ColumnType newType) {
    return new Column(name, newType, from, options);
  }

  /** The same column, with {@code format: digits} if it holds numbers and has no format. */
  public Column withDigits() {
    return type.isNumber() && options.format() == null
        ? with(
            new ColumnOptions(
                ColumnOptions.DIGITS,
                null,
                null,
                options.min(),
                options.max(),
                options.allowed(),
                false))
        : this;
  }

  /** The same column, with these options. */
  public Column with(ColumnOptions newOptions) {
    return new Column(name, type, from, newOptions);
  }

  /**
   * The same column, for a payload of this schema. If that says that the column's field is a date,
   * time, decimal or variant, its values are spelt canonically, so {@code format} and {@code unit}
   * go.
   */
  public Column readFrom(ColumnType schema) {
    ColumnType field = schema;
    for (String step : from) {
      field = field instanceof Struct struct ? fieldOf(struct, step) : field;
    }
    boolean canonical =
        field.isTemporal()
            || (field instanceof Decimal && type instanceof Decimal)
            || (field == ColumnType.Simple.VARIANT && type == field && from.size() == 1);
    return canonical ? with(options.withoutSpelling()) : this;
  }

  /** The struct itself if it has no such field. */
  private static ColumnType fieldOf(Struct struct, String name) {
    ColumnType found = struct;
    for (Field field : struct.fields()) {
      if (field.name().equals(name)) {
        return field.type();
      }
      found = field.name().equalsIgnoreCase(name) ? field.type() : found;
    }
    return found;
  }
}
