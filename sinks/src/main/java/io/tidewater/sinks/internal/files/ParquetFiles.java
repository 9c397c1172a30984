package io.tidewater.sinks.internal.files;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.net.URL;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.jspecify.annotations.Nullable;

/**
 * Starts Parquet files. For each, Iceberg makes a Hadoop configuration, and parsing Hadoop's
 * defaults takes longer than writing a thousand rows. Parquet needs none of them, so they are kept
 * from it. The site's own {@code core-site.xml} still applies.
 */
final class ParquetFiles {
  private static final Set<String> HADOOP_DEFAULTS =
      Set.of("core-default.xml", "hdfs-default.xml", "mapred-default.xml", "yarn-default.xml");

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

  /** Iceberg's writer for Flink's rows of these columns. */
  static ParquetValueWriter<RowData> rowWriter(Schema columns) {
    // The file's schema keeps its times; only the code that fills it sees them as longs.
    Schema filled = RowTypes.withTimeAsLong(FileColumns.of(columns));
    return FlinkParquetWriters.buildWriter(
        RowTypes.rowType(filled), ParquetSchemaUtil.convert(filled, "table"));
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
