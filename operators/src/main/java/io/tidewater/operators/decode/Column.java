package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;

/**
 * A top-level column.
 *
 * @param from the field names that lead from the top of a record to the column's value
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

  /** The same column, of another type. */
  public Column withType(ColumnType newType) {
    return new Column(name, newType, from, options);
  }

  /** The same column, with these options. */
  public Column with(ColumnOptions newOptions) {
    return new Column(name, type, from, newOptions);
  }
}
