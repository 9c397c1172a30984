package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.parquet.ColumnarAppender;
import io.tidewater.sinks.internal.parquet.ColumnarSettings;
import io.tidewater.sinks.internal.parquet.LibraryColumns;
import java.io.IOException;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;

/**
 * Starts Parquet files. For each, Iceberg makes a Hadoop configuration, and parsing Hadoop's
 * defaults takes longer than writing a thousand rows. Parquet needs none of them, so they are kept
 * from it. The site's own {@code core-site.xml} still applies.
 */
final class ParquetFiles {
  private static final Set<String> HADOOP_DEFAULTS =
      Set.of("core-default.xml", "hdfs-default.xml", "mapred-default.xml", "yarn-default.xml");

  /** Its files are about as small as those of Parquet's level 3. Those of level 1 are not. */
  private static final String ZSTD_LEVEL_OF_STREAM = "2";

  private ParquetFiles() {}

  /** With the table's settings. The file has the columns as {@link FileColumns} names them. */
  static Parquet.DataWriteBuilder writeData(
      Table table, Schema columns, EncryptedOutputFile output) {
    Schema inFile = FileColumns.of(columns);
    Parquet.DataWriteBuilder builder = start(table, output).schema(inFile);
    return inFile.sameSchema(columns)
        ? builder
        : builder.metricsConfig(
            FileColumns.metrics(MetricsConfig.forTable(table), columns, inFile));
  }

  /** For the rows of a stream. It is Tidewater's own writer, unless the table needs Iceberg's. */
  static DataWriter<RowData> writeRows(
      Table table,
      Schema columns,
      EncryptedOutputFile output,
      PartitionSpec spec,
      @Nullable StructLike partition)
      throws IOException {
    Schema inFile = FileColumns.of(columns);
    Map<String, String> properties = new HashMap<>(table.properties());
    properties.putAll(WriteBuffers.ofStream(table));
    if ("zstd".equalsIgnoreCase(properties.get(TableProperties.PARQUET_COMPRESSION))) {
      properties.putIfAbsent(TableProperties.PARQUET_COMPRESSION_LEVEL, ZSTD_LEVEL_OF_STREAM);
    }
    Optional<ColumnarSettings> settings = ColumnarSettings.of(inFile, properties);
    if (settings.isEmpty() || !(table.encryption() instanceof PlaintextEncryptionManager)) {
      return writeData(table, columns, output)
          .setAll(properties)
          .withSpec(spec)
          .withPartition(partition)
          .createWriterFunc(unused -> LibraryColumns.writerOf(inFile))
          .build();
    }
    MetricsConfig metrics = MetricsConfig.forTable(table);
    OutputFile file = output.encryptingOutputFile();
    return new DataWriter<>(
        new ColumnarAppender(
            file, inFile, settings.get(), id -> metrics.columnMode(columns.findColumnName(id))),
        FileFormat.PARQUET,
        file.location(),
        spec,
        partition,
        output.keyMetadata());
  }

  private static Parquet.DataWriteBuilder start(Table table, EncryptedOutputFile output) {
    // A configuration looks for its files through the loader of the thread that made it.
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(
        new WithoutDefaults(usual != null ? usual : Parquet.class.getClassLoader()));
    try {
      return Parquet.writeData(output).forTable(table).withKeyMetadata(output.keyMetadata());
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  private static final class WithoutDefaults extends ClassLoader {
    WithoutDefaults(ClassLoader parent) {
      super(parent);
    }

    @Override
    public @Nullable URL getResource(String name) {
      return HADOOP_DEFAULTS.contains(name) ? null : super.getResource(name);
    }
  }
}
