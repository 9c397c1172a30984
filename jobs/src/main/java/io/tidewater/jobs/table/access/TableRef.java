package io.tidewater.jobs.table.access;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.internal.table.CatalogTable;
import java.util.function.Function;
import org.apache.iceberg.Table;

/**
 * A table that a task can load for itself, with the commits that are held back from {@code main}.
 */
public record TableRef(Connections connections, String name) implements TableAccess {
  /** The same table, in the form that the libraries take. */
  public CatalogTable inCatalog() {
    return new CatalogTable(connections::catalog, name);
  }

  public OpenCatalog openCatalog() {
    return inCatalog().openCatalog();
  }

  public Table loadFrom(OpenCatalog open) {
    return inCatalog().loadFrom(open);
  }

  public Progress progressOf(String job) {
    return inCatalog().progressOf(job);
  }

  @Override
  public <T> T with(Function<Table, T> work) {
    return inCatalog().with(work);
  }

  @Override
  public String toString() {
    return name;
  }
}
