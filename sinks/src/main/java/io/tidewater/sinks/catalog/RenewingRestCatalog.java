package io.tidewater.sinks.catalog;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * A REST catalog whose tables outlive the storage credentials that came with them. Iceberg renews
 * those only if the server names an endpoint for it, and a job holds its tables for months.
 */
final class RenewingRestCatalog extends RESTCatalog {

  @Override
  public Table loadTable(TableIdentifier name) {
    Table table = super.loadTable(name);
    if (!(table instanceof BaseTable plain) || !RenewingFileIO.isNeededFor(table, properties())) {
      return table;
    }
    return new RenewingTable(plain, new RenewingFileIO(table, () -> loadAfresh(name)));
  }

  private Table loadAfresh(TableIdentifier name) {
    // A table that has not changed would come from the cache, with the old credentials.
    invalidateTable(name);
    return super.loadTable(name);
  }

  private static final class RenewingTable extends BaseTable {
    private static final long serialVersionUID = 1L;

    private final FileIO io;

    RenewingTable(BaseTable table, FileIO io) {
      super(table.operations(), table.name(), table.reporter());
      this.io = io;
    }

    @Override
    public FileIO io() {
      return io;
    }
  }
}
