package io.tidewater.sinks.internal.lineage;

import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A table and, if its rows can be deleted, its tombstone table. For use by one thread.
 *
 * @param catalog loads the table of erased subjects, which an erasure may create at any time
 */
public record SinkTables(
    Table main, @Nullable Table tombstones, Function<TableIdentifier, Table> catalog) {
  /** For tables from which no subject is erased. */
  public SinkTables(Table main, @Nullable Table tombstones) {
    this(
        main,
        tombstones,
        name -> {
          throw new IllegalStateException("There is no catalog to load " + name + " from");
        });
  }

  public static TableOperations operations(Table table) {
    return ((HasTableOperations) table).operations();
  }

  /** Asks the catalog for the table's newest metadata. */
  public static TableMetadata refresh(Table table) {
    return operations(table).refresh();
  }

  /**
   * Refreshes if the catalog answers. A writer does so at each checkpoint even with nothing to
   * write, because a Hadoop table cannot be refreshed from a metadata file that has been cleaned
   * up.
   */
  public void keepFresh() {
    try {
      main.refresh();
      if (tombstones != null) {
        tombstones.refresh();
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(SinkTables.class).warn("Could not refresh {}", main.name(), e);
    }
  }

  /** The table as it is in this metadata, whatever happens to it later. */
  public static Table frozen(Table table, TableMetadata metadata) {
    return new BaseTable(
        new StaticTableOperations(metadata, table.io(), table.locationProvider()), table.name());
  }

  /** The table at this snapshot, with its current columns. */
  public static Table asOf(Table table, long snapshotId) {
    return frozen(
        table,
        TableMetadata.buildFrom(operations(table).current())
            .setBranchSnapshot(snapshotId, SnapshotRef.MAIN_BRANCH)
            .build());
  }
}
