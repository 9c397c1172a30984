package io.tidewater.sinks.model;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.retry.Retry;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The column in which a row keeps the versions of those values that are older than itself. Only the
 * sink writes it, and a table has it only once it has taken partial rows or patches.
 */
public final class VersionsColumn {
  /** The column's name. */
  public static final String NAME = EvolvedColumns.VERSIONS;

  private static final int MAX_TRIES = 10;

  private VersionsColumn() {}

  /** Whether this is the column, by its name and type. */
  public static boolean is(NestedField field) {
    return EvolvedColumns.isVersions(field);
  }

  /** Null if the schema has no such column. */
  public static @Nullable NestedField in(Schema schema) {
    NestedField field = schema.asStruct().field(NAME);
    return field != null && is(field) ? field : null;
  }

  /** The schema's other columns, which are those of a plain row. */
  public static Schema without(Schema schema) {
    return in(schema) == null
        ? schema
        : new Schema(
            schema.schemaId(),
            schema.columns().stream().filter(column -> !is(column)).toList(),
            schema.identifierFieldIds());
  }

  /** Adds the column to a table that lacks it. */
  @Internal
  public static void addTo(Table table) {
    Retry.onConflict(MAX_TRIES).recovering(conflict -> table.refresh()).run(() -> addOnce(table));
  }

  private static void addOnce(Table table) {
    if (in(table.schema()) != null) {
      return;
    }
    if (table.schema().asStruct().field(NAME) != null) {
      throw ConflictException.of(
          "Table %s has a column %s of its own, but needs that name for the versions of its values. Rename the column."
              .formatted(table.name(), NAME));
    }
    table
        .updateSchema()
        .addColumn(
            null,
            NAME,
            Types.BinaryType.get(),
            "The versions of the row's values. Only Tidewater writes this.")
        .commit();
  }
}
