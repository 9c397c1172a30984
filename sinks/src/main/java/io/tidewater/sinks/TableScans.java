package io.tidewater.sinks;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.schema.ColumnMatcher;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.TableColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Reads one snapshot of a table back as the rows that a {@link TableSink} takes, on one thread. */
public final class TableScans {
  private final Table table;
  private final TableScan scan;
  private final int width;
  private final int[] positions;
  private final ColumnReader reader;

  /**
   * Stays with the table's current snapshot.
   *
   * @param rowColumns the columns of the rows, matched to the table's by name
   * @param wanted those among them to read; the others are null
   */
  public TableScans(Table table, Schema rowColumns, List<String> wanted) {
    Schema known = TableColumns.of(table, rowColumns).known();
    List<NestedField> read =
        wanted.stream()
            .distinct()
            .map(name -> rowColumns.columns().get(SinkLayout.position(rowColumns, name)))
            .toList();
    Schema stored =
        new Schema(
            known.columns().stream().filter(column -> wanted.contains(column.name())).toList());
    this.table = table;
    // Naming the snapshot would also bring back the column names of its time.
    this.scan = SinkTables.frozen(table, SinkTables.operations(table).current()).newScan();
    this.width = rowColumns.columns().size();
    this.positions =
        wanted.stream()
            .distinct()
            .mapToInt(name -> SinkLayout.position(rowColumns, name))
            .toArray();
    this.reader = new ColumnReader(table, ColumnMatcher.of(new Schema(read), stored, Type::equals));
  }

  /**
   * A table that stays at this snapshot. Unlike Iceberg's time travel, it keeps today's columns.
   */
  public static Table asOf(Table table, long snapshotId) {
    return SinkTables.asOf(table, snapshotId);
  }

  /** The table as it stands, as if it had these optional text columns too. Nothing is committed. */
  public static Table withTextColumns(Table table, List<String> names) {
    TableMetadata now = SinkTables.operations(table).current();
    List<NestedField> columns = new ArrayList<>(now.schema().columns());
    int id = now.lastColumnId();
    for (String name : names) {
      if (now.schema().asStruct().field(name) == null) {
        columns.add(NestedField.optional(++id, name, Types.StringType.get()));
      }
    }
    return id == now.lastColumnId()
        ? table
        : SinkTables.frozen(
            table,
            TableMetadata.buildFrom(now)
                .setCurrentSchema(new Schema(columns, now.schema().identifierFieldIds()), id)
                .build());
  }

  /** Passes on the live rows of each file that may hold a match. A row is not reused. */
  public void scan(Expression filter, Consumer<RowData> consumer) {

    try (CloseableIterable<FileScanTask> tasks = scan.filter(filter).planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile file = task.file();
        reader.read(
            file,
            LiveFiles.readDeleted(table, file, task.deletes()),
            (narrow, position) -> consumer.accept(widen((GenericRowData) narrow)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RowData widen(GenericRowData narrow) {
    GenericRowData row = new GenericRowData(width);
    for (int i = 0; i < positions.length; i++) {
      row.setField(positions[i], narrow.getField(i));
    }
    return row;
  }
}
