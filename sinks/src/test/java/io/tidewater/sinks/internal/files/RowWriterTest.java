package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class RowWriterTest {
  private static final Schema COLUMNS =
      new Schema(
          required(1, "order id", Types.StringType.get()),
          optional(2, "x", Types.DoubleType.get()),
          optional(3, "a.b", Types.IntegerType.get()),
          optional(4, "tags", Types.ListType.ofOptional(20, Types.StringType.get())),
          optional(5, "n", Types.LongType.get()),
          optional(6, "day", Types.DateType.get()),
          optional(7, "at", Types.TimestampType.withZone()),
          optional(8, "small", Types.DecimalType.of(9, 2)),
          optional(9, "middle", Types.DecimalType.of(10, 2)),
          optional(10, "large", Types.DecimalType.of(19, 2)),
          optional(11, "größe", Types.StringType.get()),
          optional(12, "time", Types.TimeType.get()));

  @Test
  void theFileIsByteForByteWhatIcebergsWriterMakes() throws IOException {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("RowWriterTest: -Dseed=" + seed);
    Random random = new Random(seed);
    List<RowData> rows = Stream.generate(() -> row(random)).limit(3000).toList();
    ParquetValueWriter<RowData> icebergs =
        FlinkParquetWriters.buildWriter(
            RowTypes.rowType(COLUMNS),
            ParquetSchemaUtil.convert(RowTypes.withTimeAsLong(COLUMNS), "table"));

    assertThat(written(new RowWriter(COLUMNS), rows)).isEqualTo(written(icebergs, rows));
  }

  @Test
  void aValueThatItsColumnCannotHoldIsRefused() {
    GenericRowData row = new GenericRowData(COLUMNS.columns().size());
    assertThatThrownBy(() -> written(new RowWriter(COLUMNS), List.of(row)))
        .hasStackTraceContaining("null in the required column order id");

    row.setField(0, StringData.fromString("o-1"));
    row.setField(8, DecimalData.fromUnscaledLong(1, 10, 3));
    assertThatThrownBy(() -> written(new RowWriter(COLUMNS), List.of(row)))
        .hasStackTraceContaining("a row has a decimal(10, 3)");
  }

  private static List<Object> written(ParquetValueWriter<RowData> values, List<RowData> rows)
      throws IOException {
    InMemoryOutputFile file = new InMemoryOutputFile();
    FileAppender<RowData> appender =
        Parquet.write(file)
            .schema(COLUMNS)
            .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "20000")
            .createWriterFunc(unused -> values)
            .build();
    // One row's bytes serve for all, as a writer's buffer does.
    RowDataSerializer binary = new RowDataSerializer(RowTypes.rowType(COLUMNS));
    try (appender) {
      for (int i = 0; i < rows.size(); i++) {
        appender.add(i % 2 == 0 ? rows.get(i) : binary.toBinaryRow(rows.get(i)));
      }
    }
    return List.of(
        HexFormat.of().formatHex(file.toByteArray()),
        appender.metrics().nullValueCounts(),
        appender.metrics().nanValueCounts(),
        appender.metrics().lowerBounds(),
        appender.metrics().upperBounds(),
        appender.splitOffsets());
  }

  private static RowData row(Random random) {
    GenericRowData row =
        GenericRowData.of(
            text(random),
            random.nextInt(50) == 0 ? Double.NaN : random.nextDouble(),
            random.nextInt(),
            new GenericArrayData(new Object[] {text(random), null}),
            random.nextLong(),
            random.nextInt(-9999, 9999),
            TimestampData.fromEpochMillis(random.nextInt(), random.nextInt(1_000_000)),
            decimal(9, random),
            decimal(10, random),
            decimal(19, random),
            text(random),
            random.nextLong(86_400_000_000L));
    row.setField(1 + random.nextInt(row.getArity() - 1), null);
    return row;
  }

  private static StringData text(Random random) {
    return StringData.fromString("é".repeat(random.nextInt(9)) + random.nextInt(20));
  }

  private static DecimalData decimal(int precision, Random random) {
    return DecimalData.fromBigDecimal(
        BigDecimal.valueOf(random.nextInt(-999_999, 999_999), 2), precision, 2);
  }
}
