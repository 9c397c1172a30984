package io.tidewater.benchmarks.micro;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Writes rows to an uncompressed Parquet file in memory, with Iceberg's writer as the sink does.
 */
@State(Scope.Thread)
public class ParquetBenchmark {
  private static final Schema COLUMNS =
      new Schema(
          FlinkSchemaUtil.convert(FlinkSchemaUtil.toResolvedSchema(UpsertSample.FORMAT.rowType()))
              .columns());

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
  public long write() throws IOException {
    FileAppender<RowData> file =
        Parquet.write(new InMemoryOutputFile())
            .schema(COLUMNS)
            .set(TableProperties.PARQUET_COMPRESSION, "uncompressed")
            .createWriterFunc(
                type -> FlinkParquetWriters.buildWriter(RowTypes.rowType(COLUMNS), type))
            .build();
    try (file) {
      file.addAll(rows);
    }
    return file.length();
  }
}
