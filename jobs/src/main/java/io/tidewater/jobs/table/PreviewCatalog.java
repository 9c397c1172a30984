package io.tidewater.jobs.table;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Shows tables as they would be if their staged transactions were committed. */
record PreviewCatalog(Catalog real, Map<TableIdentifier, Transaction> staged) implements Catalog {

  @Override
  public Table loadTable(TableIdentifier name) {
    Table table = real.loadTable(name);
    Transaction transaction = staged.get(name);
    if (transaction == null) {
      return table;
    }
    TableMetadata changed =
        TableMetadata.buildFrom(metadata(transaction.table()))
            .discardChanges()
            .withMetadataLocation(metadata(table).metadataFileLocation())
            .build();
    return new BaseTable(
        new StaticTableOperations(changed, table.io(), table.locationProvider()), table.name());
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return real.listTables(namespace);
  }

  @Override
  public boolean dropTable(TableIdentifier name, boolean purge) {
    throw new UnsupportedOperationException("A preview cannot drop " + name);
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("A preview cannot rename " + from);
  }

  private static TableMetadata metadata(Table table) {
    return ((HasTableOperations) table).operations().current();
  }
}
