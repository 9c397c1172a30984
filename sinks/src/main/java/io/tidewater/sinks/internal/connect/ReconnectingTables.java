package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.internal.lineage.SinkTables;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * A writer's tables, which open their catalog again after a refresh that failed. A writer goes on
 * without its catalog, and would do so for ever with a password that has been changed or a token
 * that ran out during an outage. For use by one thread.
 */
public final class ReconnectingTables implements AutoCloseable {
  private final Supplier<SinkConfig.Connection> connect;
  private volatile SinkConfig.Connection connection;
  private SinkConfig.@Nullable Connection previous;
  private boolean hasFailed;

  public ReconnectingTables(SinkConfig.Connection first, Supplier<SinkConfig.Connection> connect) {
    this.connection = first;
    this.connect = connect;
  }

  public SinkTables tables() {
    return new SinkTables(
        table(SinkTables::main),
        connection.tables().tombstones() == null
            ? null
            : table(tables -> Objects.requireNonNull(tables.tombstones())),
        name -> connection.tables().catalog().apply(name));
  }

  @Override
  public void close() {
    try (SinkConfig.Connection unused = previous) {
      connection.close();
    }
  }

  private Table table(Function<SinkTables, Table> which) {
    return new BaseTable(new Operations(which), which.apply(connection.tables()).name());
  }

  private void reconnect() {
    connection.catalog().distrust();
    SinkConfig.Connection fresh = connect.get();
    // Files that are being written may still use the last one's client.
    try (SinkConfig.Connection unused = previous) {
      previous = connection;
      connection = fresh;
    }
  }

  private final class Operations implements TableOperations {
    private final Function<SinkTables, Table> which;

    Operations(Function<SinkTables, Table> which) {
      this.which = which;
    }

    @Override
    public TableMetadata refresh() {
      if (hasFailed) {
        reconnect();
      }
      hasFailed = true;
      TableMetadata head = SinkTables.refresh(table());
      hasFailed = false;
      return head;
    }

    @Override
    public TableMetadata current() {
      return SinkTables.operations(table()).current();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      SinkTables.operations(table()).commit(base, metadata);
    }

    @Override
    public FileIO io() {
      return table().io();
    }

    @Override
    public EncryptionManager encryption() {
      return table().encryption();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return SinkTables.operations(table()).metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
      return table().locationProvider();
    }

    private Table table() {
      return which.apply(connection.tables());
    }
  }
}
