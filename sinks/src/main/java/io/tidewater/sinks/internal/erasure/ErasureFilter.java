package io.tidewater.sinks.internal.erasure;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What a data file may hold of a row. Writers, the committer and an erasure all go by this, so a
 * row ends up the same whether it came before the ban or after.
 *
 * @param changes null unless the table is a history's changes
 */
public record ErasureFilter(BannedSubjects bans, @Nullable ErasedChanges changes) {
  /** Gives the row to store in place of one of the sink's, or null for none. */
  public Function<RowData, @Nullable RowData> ofRows(Schema columns) {
    Predicate<RowData> isSubject = bans.inRows(columns);
    UnaryOperator<RowData> scrub = bans.scrubbingRows(columns);
    UnaryOperator<RowData> toDelete = changes == null ? null : changes.ofRows(columns);
    return row -> {
      if (!isSubject.test(row)) {
        return scrub.apply(row);
      }
      RowData delete = toDelete == null ? null : toDelete.apply(row);
      return delete == null || isSubject.test(delete) ? null : scrub.apply(delete);
    };
  }

  /** Tells whether to store one of Iceberg's generic records, which it may change. */
  public Predicate<Record> ofRecords(Schema columns) {
    Predicate<Record> isSubject = bans.inRecords(columns);
    Predicate<Record> scrub = bans.scrubbingRecords(columns);
    Consumer<Record> toDelete = changes == null ? null : changes.ofRecords(columns);
    NestedField lineage = columns.findField(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId());
    int lastUpdated = lineage == null ? -1 : columns.columns().indexOf(lineage);
    return record -> {
      boolean isOwn = isSubject.test(record);
      if (isOwn && toDelete != null) {
        toDelete.accept(record);
      }
      if (isOwn && isSubject.test(record)) {
        return false;
      }
      if ((scrub.test(record) || isOwn) && lastUpdated >= 0) {
        // The row has changed, so it takes the number of its new file.
        record.set(lastUpdated, null);
      }
      return true;
    };
  }
}
