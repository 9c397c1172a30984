package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.ConflictException;
import java.io.Serializable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * A table whose changes are read.
 *
 * @param reading stands for the columns that are read. If it changes, every file is read again
 */
public record FollowedTable(String name, String uuid, String reading) implements Serializable {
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
