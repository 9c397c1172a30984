package io.tidewater.sinks;

import io.tidewater.sinks.internal.Tables;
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
final class Reconnection implements AutoCloseable {
  private final Supplier<Target.Connection> connect;
  private volatile Target.Connection connection;
  private Target.@Nullable Connection previous;
  private boolean hasFailed;

  Reconnection(Target.Connection first, Supplier<Target.Connection> connect) {
    this.connection = first;
    this.connect = connect;
  }

  Tables tables() {
    return new Tables(
        table(Tables::main),
        connection.tables().tombstones() == null
            ? null
            : table(tables -> Objects.requireNonNull(tables.tombstones())),
        name -> connection.tables().catalog().apply(name));
  }

  @Override
  public void close() {
    try (Target.Connection unused = previous) {
      connection.close();
    }
  }

  private Table table(Function<Tables, Table> which) {
    return new BaseTable(new Operations(which), which.apply(connection.tables()).name());
  }

  private void reconnect() {
    Target.Connection fresh = connect.get();
    // Files that are being written may still use the last one's client.
    try (Target.Connection unused = previous) {
      previous = connection;
      connection = fresh;
    }
  }

  private final class Operations implements TableOperations {
    private final Function<Tables, Table> which;

    Operations(Function<Tables, Table> which) {
      this.which = which;
    }

    @Override
    public TableMetadata refresh() {
      if (hasFailed) {
        reconnect();
      }
      hasFailed = true;
      TableMetadata head = Tables.refresh(table());
      hasFailed = false;
      return head;
    }

    @Override
    public TableMetadata current() {
      return Tables.operations(table()).current();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      throw new UnsupportedOperationException("A writer does not commit");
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
      return Tables.operations(table()).metadataFileLocation(fileName);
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
