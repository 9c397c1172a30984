package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table's settings reach the stream's files, whichever writer writes them. */
class PartFilesTest {
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "2fa", Types.StringType.get()),
          optional(2, "_2fa", Types.StringType.get()),
          optional(3, "amount", Types.DecimalType.of(10, 2)));

  @TempDir Path folder;

  private final List<DataFile> written = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aColumnThatIsRenamedInTheFileKeepsItsMetricsMode(boolean hasBloomFilter) throws IOException {
    Map<String, String> properties = new HashMap<>();
    properties.put("write.metadata.metrics.column.2fa", "none");
    if (hasBloomFilter) {
      properties.put("write.parquet.bloom-filter-enabled.column.amount", "true");
    }
    DataFile file = writeSome(properties);

    assertThat(file.recordCount()).isEqualTo(500);
    assertThat(file.lowerBounds()).containsOnlyKeys(2, 3);
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            new LocalInputFile(Path.of(file.location())),
            ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
      var amounts = reader.getRowGroups().get(0).getColumns().get(2);
      assertThat(reader.readBloomFilter(amounts) != null).isEqualTo(hasBloomFilter);
    }
  }

  @Test
  void theTablesCompressionLevelOverridesTheStreams() {
    String level = "write.parquet.compression-level";
    long unset = writeSome(Map.of()).fileSizeInBytes();

    assertThat(writeSome(Map.of(level, "2")).fileSizeInBytes()).isEqualTo(unset);
    assertThat(writeSome(Map.of(level, "-50")).fileSizeInBytes()).isGreaterThan(unset);
  }

  @Test
  void aFileWhoseWriteFailedIsDeletedWhenItIsAbandoned() {
    PartFiles files = open(Map.of("write.parquet.row-group-size-bytes", "1"));
    RowData good = row(1, 2);
    Path file = Path.of(files.write(files.partitionOf(good), good).location());
    assertThatThrownBy(() -> files.write(files.partitionOf(good), row(2, 3)))
        .hasMessageContaining("decimal(10,2)");
    assertThat(file).exists();

    files.abandon();

    assertThat(file).doesNotExist();
  }

  private DataFile writeSome(Map<String, String> properties) {
    PartFiles files = open(properties);
    for (int number = 0; number < 500; number++) {
      RowData row = row(number, 2);
      files.write(files.partitionOf(row), row);
    }
    files.finish();
    return written.get(written.size() - 1);
  }

  private PartFiles open(Map<String, String> properties) {
    String location = folder.resolve("table" + written.size()).toString();
    TableMetadata metadata =
        TableMetadata.newTableMetadata(
            COLUMNS, PartitionSpec.unpartitioned(), location, properties);
    var operations =
        new StaticTableOperations(
            metadata, new LocalFileIO(), LocationProviders.locationsFor(location, properties));
    var names = new FileNames("job", new FileNames.Origin("attempt", "scheme", 0));
    return new PartFiles(
        new BaseTable(operations, "table"), COLUMNS, names, 1, WriterLimits.DEFAULT, written::add);
  }

  private static RowData row(int number, int scale) {
    StringData text = StringData.fromString("code " + number);
    return GenericRowData.of(text, text, DecimalData.fromUnscaledLong(number, 10, scale));
  }
}
