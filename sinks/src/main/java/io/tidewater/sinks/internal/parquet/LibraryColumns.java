package io.tidewater.sinks.internal.parquet;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The columns of a file that go through Iceberg's and Parquet's own writers, value by value. */
public final class LibraryColumns {
  private final ProjectedRowData projected;
  private final MessageType type;
  private final ParquetProperties properties;
  private final ParquetValueWriter<RowData> writer;
  private @Nullable ColumnWriteStore store;

  LibraryColumns(Schema all, List<Integer> positions, ParquetProperties properties) {
    Schema columns = new Schema(positions.stream().map(all.columns()::get).toList());
    this.projected = ProjectedRowData.from(positions.stream().mapToInt(i -> i).toArray());
    this.type = ParquetSchemaUtil.convert(columns, ColumnarAppender.MESSAGE);
    this.properties = properties;
    this.writer = writerOf(columns);
  }

  /** Iceberg's writer for Flink's rows of these columns. */
  public static ParquetValueWriter<RowData> writerOf(Schema columns) {
    // The file's schema keeps its times; only the code that fills it sees them as longs.
    Schema filled = RowTypes.withTimeAsLong(columns);
    return FlinkParquetWriters.buildWriter(
        RowTypes.rowType(filled), ParquetSchemaUtil.convert(filled, ColumnarAppender.MESSAGE));
  }

  void startChunks(PageWriteStore pages) {
    store = properties.newColumnWriteStore(type, pages);
    writer.setColumnStore(store);
  }

  void add(RowData row) {
    writer.write(0, projected.replaceRow(row));
    Objects.requireNonNull(store).endRecord();
  }

  /** It costs a pass over the columns. */
  long heldBytes() {
    return Objects.requireNonNull(store).getBufferedSize();
  }

  void finishChunks() {
    Objects.requireNonNull(store).close();
    store = null;
  }

  Stream<FieldMetrics<?>> metrics() {
    return writer.metrics();
  }
}
