package io.tidewater.sinks.read;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Reads any table's live rows in an order that is the same each time for one snapshot. */
public final class OrderedScan {
  private OrderedScan() {}

  /** Passes on the rows of the current snapshot, in the current schema. */
  public static void of(Table table, Consumer<Record> rows) throws IOException {
    Schema columns = table.schema();
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        SinkTables.frozen(table, SinkTables.operations(table).current()).newScan().planFiles()) {
      tasks.forEach(files::add);
    }
    files.sort(Comparator.comparing(task -> task.file().location()));
    for (FileScanTask task : files) {
      DeleteFilter<Record> deletes =
          new GenericDeleteFilter(LiveFiles.io(table), task, columns, columns);
      try (CloseableIterable<Record> live =
          deletes.filter(RecordFiles.read(table, task.file(), deletes.requiredSchema()))) {
        live.forEach(rows);
      }
    }
  }
}
