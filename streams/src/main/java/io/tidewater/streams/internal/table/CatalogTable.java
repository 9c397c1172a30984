package io.tidewater.streams.internal.table;

import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A table that any process of a job can load for itself, with its staged commits.
 *
 * @param catalog gives the catalog's properties each time that it is opened
 */
public record CatalogTable(SerializableSupplier<Map<String, String>> catalog, String name)
    implements Serializable {
  /** Opens the catalog, which the caller must close. */
  public OpenCatalog openCatalog() {
    return Catalogs.open(catalog.get());
  }

  /** Loads the table from a catalog that is open. */
  public Table loadFrom(OpenCatalog open) {
    return Staging.view(open.catalog().loadTable(TableIdentifier.parse(name)));
  }

  /** Loads the table, does some work with it, and closes the catalog. */
  public <T> T with(Function<Table, T> work) {
    try (OpenCatalog open = openCatalog()) {
      return work.apply(loadFrom(open));
    }
  }

  /** The progress that the job of this name has committed. */
  public Progress progressOf(String job) {
    return with(table -> TableProgress.of(table, job));
  }

  /**
   * The same, for a job that is about to start from it. A killed job's last commit may still be on
   * its way to the catalog, so this first makes sure that it can no longer land.
   */
  public Progress fencedProgressOf(String job) {
    return with(
        table -> {
          TableProgress.fence(table);
          return TableProgress.of(table, job);
        });
  }
}
