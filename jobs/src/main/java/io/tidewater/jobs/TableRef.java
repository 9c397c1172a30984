package io.tidewater.jobs;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.Serializable;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** A table that a task can load for itself. */
record TableRef(Map<String, String> catalog, String name) implements Serializable {

  TableRef {
    catalog = Map.copyOf(catalog);
  }

  OpenCatalog openCatalog() {
    return Catalogs.open(catalog);
  }

  Table loadFrom(OpenCatalog open) {
    return open.catalog().loadTable(TableIdentifier.parse(name));
  }

  Progress progressOf(String job) {
    try (OpenCatalog open = openCatalog()) {
      return TableProgress.of(loadFrom(open), job);
    }
  }

  // The catalog's properties may hold secrets.
  @Override
  public String toString() {
    return name;
  }
}
