package io.tidewater.sinks.simulation;

import io.tidewater.sinks.internal.lineage.SinkTables;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets a test act, or fail, around each call to the catalog. */
record WatchedOperations(
    TableOperations real,
    FileIO io,
    Runnable beforeRefresh,
    Consumer<Runnable> aroundCommit,
    UnaryOperator<TableMetadata> asStored)
    implements TableOperations {

  static Table watch(Table table, Runnable beforeRefresh, Consumer<Runnable> aroundCommit) {
    return new BaseTable(
        new WatchedOperations(
            SinkTables.operations(table),
            table.io(),
            beforeRefresh,
            aroundCommit,
            UnaryOperator.identity()),
        table.name());
  }

  static Table storedIn(FileIO io, Table table) {
    return storedIn(io, UnaryOperator.identity(), table);
  }

  static Table storedIn(FileIO io, UnaryOperator<TableMetadata> asStored, Table table) {
    return new BaseTable(
        new WatchedOperations(SinkTables.operations(table), io, () -> {}, Runnable::run, asStored),
        table.name());
  }

  @Override
  public TableMetadata current() {
    return real.current();
  }

  @Override
  public TableMetadata refresh() {
    beforeRefresh.run();
    return real.refresh();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    aroundCommit.accept(() -> real.commit(base, asStored.apply(metadata)));
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.locationProvider();
  }
}
