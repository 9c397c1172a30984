package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.commit.PublishRule;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.history.HistoryUpdater;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.retry.Retry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.SerializableSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a task needs in order to reach and write the sink's table. */
public record SinkConfig(
    SerializableSupplier<Map<String, String>> catalog,
    SinkLayout layout,
    WriterLimits limits,
    boolean keepsTombstones,
    Duration commitPatience,
    @Nullable String leader,
    @Nullable PublishRule gate,
    @Nullable HistorySettings history)
    implements Serializable {

  private static final Logger LOG = LoggerFactory.getLogger(SinkConfig.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  /** The tables, and the catalog that they keep open. */
  public record Connection(OpenCatalog catalog, SinkTables tables) implements AutoCloseable {
    @Override
    public void close() {
      catalog.close();
    }
  }

  /** The same, but it waits out a failure for no longer than this. */
  public SinkConfig withPatience(Duration patience) {
    return new SinkConfig(
        catalog, layout, limits, keepsTombstones, patience, leader, gate, history);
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
      if (!(e instanceof ConflictException)) {
        open.distrust();
      }
      open.close();
      throw e;
    }
  }

  @Nullable LeadingTable leaderIn(Connection connection) {
    return leader == null
        ? null
        : new LeadingTable(load(connection.catalog, TableIdentifier.parse(leader)), layout.job());
  }

  /** With a history, the gate is the history's: the changes are never staged. */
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

  /**
   * Runs an action, and waits out a catalog or a store that fails. A restart would cost every
   * writer its index, and would not help.
   *
   * @param verb what the action does to the table, for messages
   * @throws IOException if it still fails after {@link #commitPatience}
   */
  public <T> T retrying(String verb, Supplier<T> action) throws IOException {
    try {
      return Retry.on(
              failure -> !(failure instanceof ConflictException) && !isCancellation(failure))
          .pausing(FIRST_PAUSE, LONGEST_PAUSE)
          .within(commitPatience)
          .logging(failure -> LOG.warn("Could not {} table {}; trying again", verb, this, failure))
          .await(action::get);
    } catch (ConflictException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new IOException("Could not " + verb + " table " + this + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Cancelled while waiting to " + verb + " table " + this);
    }
  }

  /** A library may have swallowed the interrupt with which Flink cancels the task. */
  private static boolean isCancellation(RuntimeException failure) {
    return Retry.causes(failure).anyMatch(InterruptedException.class::isInstance);
  }

  private static Table load(OpenCatalog open, TableIdentifier name) {
    return StagedOperations.over(
        Catalogs.find(open.catalog(), name).orElseThrow(() -> dropped(name)));
  }

  private static ConflictException dropped(TableIdentifier name) {
    return ConflictException.of(
        "Table %s was dropped under the running job. To fill a new one, start without Flink state (--from-table)."
            .formatted(name));
  }

  // The catalog's properties may hold secrets.
  @Override
  public String toString() {
    return layout.tableName();
  }
}
