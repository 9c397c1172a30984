package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Names the column of an input's field whose own name Tidewater or Iceberg uses. Tables store the
 * result, so the rule must never change.
 */
public final class ReservedNames {
  private static final String SUFFIX = "__source";
  private static final Set<String> ICEBERG =
      Set.of(
          "_file",
          "_pos",
          "_deleted",
          "_spec_id",
          "_partition",
          "_row_id",
          "_last_updated_sequence_number",
          "_change_type",
          "_change_ordinal",
          "_commit_snapshot_id");

  private ReservedNames() {}

  /** Tells the names of the columns that Tidewater adds to rows of this shape. */
  public static Predicate<String> addedTo(RowShape shape) {
    List<String> names =
        shape.withColumns(List.of()).rowColumns().stream().map(Column::name).toList();
    return names::contains;
  }

  /**
   * The name of a top-level field's column.
   *
   * @param added tells the names of the columns that Tidewater adds to this pipeline's rows
   */
  public static String columnOf(String field, Predicate<String> added) {
    return isReserved(field, added) ? field + SUFFIX : field;
  }

  /** The field that {@link #columnOf} gives this name for. */
  public static String fieldOf(String column, Predicate<String> added) {
    if (!column.endsWith(SUFFIX)) {
      return column;
    }
    String stem = column.substring(0, column.length() - SUFFIX.length());
    return isReserved(stem, added) ? stem : column;
  }

  private static boolean isReserved(String field, Predicate<String> added) {
    String name = field.toLowerCase(Locale.ROOT);
    return ICEBERG.contains(name) || name.equals(SystemColumns.EXTRA.name()) || added.test(name);
  }
}
