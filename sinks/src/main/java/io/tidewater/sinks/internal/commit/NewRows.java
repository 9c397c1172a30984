package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** The rows of a commit that a gate judges. */
public interface NewRows {
  long count();

  long nullsIn(String column);

  /**
   * All rows of some files.
   *
   * @param columns those that may be asked about, with the table's field ids
   */
  record InFiles(Table table, Schema columns, List<DataFile> files) implements NewRows {
    @Override
    public long count() {
      return files.stream().mapToLong(DataFile::recordCount).sum();
    }

    @Override
    public long nullsIn(String column) {
      int id = columns.columns().get(SinkLayout.position(columns, column)).fieldId();
      return files.stream().mapToLong(file -> nullsIn(id, file)).sum();
    }

    private long nullsIn(int id, DataFile file) {
      Long counted = file.nullValueCounts() == null ? null : file.nullValueCounts().get(id);
      if (counted != null) {
        return counted;
      }
      // Iceberg keeps no count for a nested column, or where the table turns its metrics off.
      AtomicLong nulls = new AtomicLong();
      RecordFiles.forEach(
          table,
          file,
          new Schema(table.schema().findField(id)),
          position -> true,
          (row, position) -> nulls.addAndGet(row.get(0) == null ? 1 : 0));
      return nulls.get();
    }
  }
}
