package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.Gate;
import io.tidewater.sinks.History;
import io.tidewater.sinks.Rejections;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.history.HistoryUpdater;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** All that a task needs in order to reach and write the sink's table. */
public record SinkConfig(
    SerializableSupplier<Map<String, String>> catalog,
    SinkLayout layout,
    WriterLimits limits,
    boolean keepsTombstones,
    Duration commitPatience,
    @Nullable String leader,
    @Nullable Rejections rejections,
    @Nullable Gate gate,
    @Nullable History history)
    implements Serializable {

  /** The tables, and the catalog that they keep open. */
  public record Connection(OpenCatalog catalog, SinkTables tables) implements AutoCloseable {
    @Override
    public void close() {
      catalog.close();
    }
  }

  public Connection connect() {
    OpenCatalog open = Catalogs.open(catalog.get());
    try {
      TableIdentifier name = TableIdentifier.parse(layout.tableName());
      Table table = load(open, name);
      if (!table.uuid().toString().equals(layout.tableId())) {
        throw dropped(name);
      }
      return new Connection(
          open,
          new SinkTables(
              table,
              keepsTombstones ? load(open, Tombstones.tableFor(name)) : null,
              open.catalog()::loadTable));
    } catch (RuntimeException e) {
      open.close();
      throw e;
    }
  }

  @Nullable LeadingTable leaderIn(Connection connection) {
    return leader == null
        ? null
        : new LeadingTable(load(connection.catalog, TableIdentifier.parse(leader)), layout.job());
  }

  /** With a history, the gate is the history's: the changes are never held back. */
  TableCommitter committerIn(Connection connection) {
    return new TableCommitter(connection.tables, layout, limits, history == null ? gate : null);
  }

  @Nullable HistoryUpdater historyIn(Connection connection) {
    return history == null
        ? null
        : new HistoryUpdater(
            load(connection.catalog, TableIdentifier.parse(history.table())),
            connection.tables,
            layout,
            history,
            limits.sharedBy(2),
            gate);
  }

  /** Runs an action, and keeps Flink from restarting the job over a conflict that would recur. */
  public static <T> T stoppingOnConflict(Supplier<T> action) {
    try {
      return action.get();
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  private static Table load(OpenCatalog open, TableIdentifier name) {
    try {
      return Staging.view(open.catalog().loadTable(name));
    } catch (NoSuchTableException e) {
      throw dropped(name);
    }
  }

  private static TableConflictException dropped(TableIdentifier name) {
    return new TableConflictException(
        "Table %s was dropped under the running job. To fill a new one, start without Flink state (--from-table)."
            .formatted(name));
  }

  // The catalog's properties may hold secrets.
  @Override
  public String toString() {
    return layout.tableName();
  }
}
