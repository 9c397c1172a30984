package io.tidewater.jobs.table.access;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A table that a task can load for itself, with the commits that are held back from {@code main}.
 */
public record TableRef(Connections connections, String name) implements TableAccess {
  public OpenCatalog openCatalog() {
    return Catalogs.open(connections.catalog());
  }

  public Table loadFrom(OpenCatalog open) {
    return Staging.view(open.catalog().loadTable(TableIdentifier.parse(name)));
  }

  public Progress progressOf(String job) {
    return with(table -> TableProgress.of(table, job));
  }

  /** The same for a job that starts from it, which no late commit of a killed job may then move. */
  public Progress fencedProgressOf(String job) {
    return with(
        table -> {
          TableProgress.fence(table);
          return TableProgress.of(table, job);
        });
  }

  @Override
  public <T> T with(Function<Table, T> work) {
    try (OpenCatalog open = openCatalog()) {
      return work.apply(loadFrom(open));
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
