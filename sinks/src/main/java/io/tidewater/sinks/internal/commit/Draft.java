package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.Tables;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Changes to one exact version of a table, which reach the catalog together or not at all.
 *
 * <p>Iceberg's own transactions do two things that a sink cannot allow. After a conflict they apply
 * the changes again on the newer version, which nobody has settled against. And after a failure
 * they delete their manifests, though a client that retried may report a commit as failed that
 * landed.
 */
final class Draft implements TableOperations {
  private final TableOperations catalog;
  private final TableMetadata base;
  private final String name;
  private TableMetadata current;

  Draft(Table table, TableMetadata base) {
    this.catalog = Tables.operations(table);
    this.base = base;
    this.name = table.name();
    this.current = base;
  }

  /** A table whose commits change only this draft. */
  Table table() {
    return new BaseTable(this, name, unused -> {});
  }

  /** Commits if the table is still at the base; else throws {@code CommitFailedException}. */
  void publish() {
    catalog.commit(base, current);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    current = to;
  }

  @Override
  public FileIO io() {
    return catalog.io();
  }

  @Override
  public EncryptionManager encryption() {
    return catalog.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }

  @Override
  public long newSnapshotId() {
    return catalog.newSnapshotId();
  }
}
