package io.tidewater.sinks.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.files.BufferedOutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Files;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.variants.Variant;

/** A Parquet file from one of the two writers, and what readers see in it. */
record WrittenFile(Path path, Schema columns, Metrics metrics) {
  static WrittenFile byOwnWriter(
      Path path, Schema columns, Map<String, String> properties, List<RowData> rows)
      throws IOException {
    return write(path, columns, ownWriter(path, columns, properties), rows);
  }

  static WrittenFile byIceberg(
      Path path, Schema columns, Map<String, String> properties, List<RowData> rows)
      throws IOException {
    FileAppender<RowData> appender =
        Parquet.write(new BufferedOutputFile(Files.localOutput(path.toFile())))
            .schema(columns)
            .setAll(properties)
            .metricsConfig(MetricsConfig.from(properties, columns, null))
            .createWriterFunc(unused -> LibraryColumns.writerOf(columns))
            .build();
    return write(path, columns, appender, rows);
  }

  static ColumnarAppender ownWriter(Path path, Schema columns, Map<String, String> properties) {
    MetricsConfig metrics = MetricsConfig.from(properties, columns, null);
    return new ColumnarAppender(
        new BufferedOutputFile(Files.localOutput(path.toFile())),
        columns,
        ColumnarSettings.of(columns, properties).orElseThrow(),
        id -> metrics.columnMode(columns.findColumnName(id)));
  }

  /** The rows of the row groups that Iceberg's filters do not rule out. */
  List<List<Object>> rows(Schema wanted, Expression filter) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        Parquet.read(Files.localInput(path.toFile()))
            .project(wanted)
            .filter(filter)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(wanted, type))
            .build()) {
      for (Record record : records) {
        rows.add(
            IntStream.range(0, record.size()).mapToObj(i -> comparable(record.get(i))).toList());
      }
    }
    return rows;
  }

  /** The positions in the pages that Parquet's filters do not rule out. */
  Set<Long> positions(FilterPredicate filter) throws IOException {
    Set<Long> positions = new HashSet<>();
    try (ParquetFileReader reader = open(FilterCompat.get(filter))) {
      for (PageReadStore group = reader.readNextFilteredRowGroup();
          group != null;
          group = reader.readNextFilteredRowGroup()) {
        long first = group.getRowIndexOffset().orElseThrow();
        group
            .getRowIndexes()
            .orElse(LongStream.range(0, group.getRowCount()).iterator())
            .forEachRemaining((long row) -> positions.add(first + row));
      }
    }
    return positions;
  }

  List<BlockMetaData> rowGroups() throws IOException {
    try (ParquetFileReader reader = open(FilterCompat.NOOP)) {
      return reader.getRowGroups();
    }
  }

  /** The footer and the page indexes, without the places and sizes of pages. */
  List<String> description() throws IOException {
    try (ParquetFileReader reader = open(FilterCompat.NOOP)) {
      List<String> lines = new ArrayList<>(List.of(reader.getFileMetaData().toString()));
      for (BlockMetaData group : reader.getRowGroups()) {
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          lines.add(
              Arrays.asList(
                      chunk.getPath(),
                      chunk.getCodec(),
                      new TreeSet<>(chunk.getEncodings()),
                      chunk.getValueCount(),
                      chunk.getStatistics(),
                      chunk.getSizeStatistics().getUnencodedByteArrayDataBytes(),
                      reader.readColumnIndex(chunk))
                  .toString());
        }
      }
      return lines;
    }
  }

  private ParquetFileReader open(FilterCompat.Filter filter) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(path),
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withRecordFilter(filter)
            .withPageChecksumVerification(true)
            .build());
  }

  private static WrittenFile write(
      Path path, Schema columns, FileAppender<RowData> appender, List<RowData> rows)
      throws IOException {
    try (appender) {
      appender.addAll(rows);
    }
    WrittenFile file = new WrittenFile(path, columns, appender.metrics());
    assertThat(path).hasSize(appender.length());
    assertThat(appender.splitOffsets())
        .isEqualTo(file.rowGroups().stream().map(BlockMetaData::getStartingPos).toList());
    return file;
  }

  private static Object comparable(Object value) {
    if (value instanceof Variant variant) {
      return Variant.toString(variant);
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
