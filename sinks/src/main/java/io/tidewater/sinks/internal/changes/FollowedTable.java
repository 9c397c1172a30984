package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * A table whose changes are read.
 *
 * @param fieldIds those of the top-level columns that are read
 * @param reading stands for the columns that are read. If it changes, every file is read again
 */
public record FollowedTable(String name, String uuid, String reading, List<Integer> fieldIds)
    implements Serializable {
  /** Stops the job if the table is a view whose new rows lack a column that is read. */
  public void requireColumnsIn(Table table) {
    if (ViewDefinition.in(table.properties()).isPresent()
        && fieldIds.stream().anyMatch(id -> table.schema().findField(id) == null)) {
      throw ConflictException.of(
          "View %s, whose changes the job reads, was rebuilt with other columns. Start the job again, to read those."
              .formatted(name));
    }
  }

  /** Loads it, and stops the job if it is no longer the same table. */
  public Table loadFrom(Catalog catalog) {
    return Catalogs.find(catalog, name)
        .filter(table -> table.uuid().toString().equals(uuid))
        .orElseThrow(this::gone);
  }

  ConflictException gone() {
    return ConflictException.of(
        "Table %s, whose changes the job reads, was dropped or replaced. Start the job again without its Flink state."
            .formatted(name));
  }
}
