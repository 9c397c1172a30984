package io.tidewater.sinks.internal;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/** A table and, if its rows can be deleted, its tombstone table. For use by one thread. */
public record Tables(Table main, @Nullable Table tombstones) {

  public static TableOperations operations(Table table) {
    return ((HasTableOperations) table).operations();
  }

  /** Asks the catalog for the table's newest metadata. */
  public static TableMetadata refresh(Table table) {
    return operations(table).refresh();
  }
}
