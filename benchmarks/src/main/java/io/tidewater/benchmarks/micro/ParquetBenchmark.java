package io.tidewater.benchmarks.micro;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.sinks.internal.parquet.ColumnarAppender;
import io.tidewater.sinks.internal.parquet.ColumnarSettings;
import io.tidewater.sinks.internal.parquet.LibraryColumns;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Writes rows to an uncompressed Parquet file in memory, with Iceberg's writer and the sink's. */
@State(Scope.Thread)
public class ParquetBenchmark {
  private static final Schema COLUMNS =
      new Schema(
          FlinkSchemaUtil.convert(FlinkSchemaUtil.toResolvedSchema(UpsertSample.FORMAT.rowType()))
              .columns());

  /** As the sink has them for a table that Tidewater created, but for the compression. */
  private static final Map<String, String> PROPERTIES =
      Map.of(
          TableProperties.PARQUET_COMPRESSION,
          "uncompressed",
          TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + "order_id",
          "false",
          TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + "_kafka_offset",
          "false",
          TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
          "1",
          TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
          "4");

  private List<RowData> rows = List.of();

  /** The rows are binary, as they are in a writer's buffer. */
  @Setup
  public void makeRows() {
    RecordFormat.Decoder decoder = UpsertSample.FORMAT.newDecoder();
    var binary = new RowDataSerializer(RowTypes.rowType(COLUMNS));
    rows =
        UpsertSample.records("").stream()
            .<RowData>map(record -> binary.toBinaryRow(UpsertSample.decode(decoder, record)).copy())
            .toList();
  }

  @Benchmark
  @OperationsPerInvocation(UpsertSample.EVENTS)
  public long library() throws IOException {
    return write(
        Parquet.write(new InMemoryOutputFile())
            .schema(COLUMNS)
            .setAll(PROPERTIES)
            .createWriterFunc(unused -> LibraryColumns.writerOf(COLUMNS))
            .build());
  }

  @Benchmark
  @OperationsPerInvocation(UpsertSample.EVENTS)
  public long own() throws IOException {
    return write(
        new ColumnarAppender(
            new InMemoryOutputFile(),
            COLUMNS,
            ColumnarSettings.of(COLUMNS, PROPERTIES).orElseThrow(),
            id -> MetricsModes.Full.get()));
  }

  private long write(FileAppender<RowData> file) throws IOException {
    try (file) {
      file.addAll(rows);
    }
    return file.length();
  }
}
