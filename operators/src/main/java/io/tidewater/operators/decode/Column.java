package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;

/**
 * A top-level column.
 *
 * @param from the field names that lead from the top of a record to the column's value
 */
public record Column(String name, ColumnType type, List<String> from) implements Serializable {

  /** A column that is read from the top-level field of the same name. */
  public static Column of(String name, ColumnType type) {
    return new Column(name, type, List.of(name));
  }
}
