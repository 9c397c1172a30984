package io.tidewater.jobs.savepoint;

import io.tidewater.sinks.catalog.Catalogs;
import java.io.Serializable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/** A table is known by its UUID, which is empty if it does not exist. Its name may change. */
public record TableId(String name, String uuid) implements Serializable {
  /** As the catalog has it now. */
  public static TableId in(Catalog catalog, String name) {
    Table table = Catalogs.find(catalog, name).orElse(null);
    return new TableId(name, table == null ? "" : table.uuid().toString());
  }
}
