package io.tidewater.sinks.internal.parquet;

import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_SHRED_VARIANTS;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;

/** What a table's properties ask of a file that {@link ColumnarAppender} writes. */
public final class ColumnarSettings {
  private static final Set<String> CODECS = Set.of("zstd", "gzip", "snappy", "uncompressed");
  private static final Set<String> SIZES =
      Set.of(
          PARQUET_ROW_GROUP_SIZE_BYTES,
          PARQUET_PAGE_SIZE_BYTES,
          PARQUET_PAGE_ROW_LIMIT,
          PARQUET_DICT_SIZE_BYTES,
          PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
          PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT);
  private static final int FIRST_COMPRESSED_BYTES = 4 << 10;

  private final Map<String, String> table;

  private ColumnarSettings(Map<String, String> table) {
    this.table = table;
  }

  /**
   * Empty if the file needs Iceberg's own writer. That is so for any property of Parquet's that is
   * not known here, such as a Bloom filter, and for any bad value, which Iceberg then refuses.
   */
  public static Optional<ColumnarSettings> of(Schema columns, Map<String, String> properties) {
    boolean isTaken =
        TypeUtil.find(columns, type -> type.typeId() == Type.TypeID.UNKNOWN) == null
            && properties.entrySet().stream()
                .allMatch(property -> isHonoured(property.getKey(), property.getValue()));
    return isTaken ? Optional.of(new ColumnarSettings(properties)) : Optional.empty();
  }

  int rowGroupBytes() {
    return number(PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
  }

  ParquetProperties forColumns(Schema columns, MessageType type) {
    ParquetProperties.Builder builder =
        ParquetProperties.builder()
            // The default one is shared, and follows whichever properties were built last.
            .withValuesWriterFactory(new DefaultV1ValuesWriterFactory())
            .withPageSize(number(PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT))
            .withPageRowCountLimit(number(PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT))
            .withDictionaryPageSize(
                number(PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT))
            .withMinRowCountForPageSizeCheck(
                number(
                    PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
                    PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT_DEFAULT))
            .withMaxRowCountForPageSizeCheck(
                number(
                    PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
                    PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT_DEFAULT));
    for (ColumnDescriptor column : type.getColumns()) {
      var id = column.getPrimitiveType().getId();
      String isEnabled =
          id == null
              ? null
              : table.get(
                  PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX
                      + columns.findColumnName(id.intValue()));
      if (isEnabled != null) {
        builder.withDictionaryEncoding(
            String.join(".", column.getPath()), Boolean.parseBoolean(isEnabled));
      }
    }
    return builder.build();
  }

  BytesInputCompressor newCompressor() {
    String name = table.getOrDefault(PARQUET_COMPRESSION, PARQUET_COMPRESSION_DEFAULT);
    CompressionCodecName codec = CompressionCodecName.fromConf(name);
    Configuration levels = new Configuration(false);
    String level = table.get(PARQUET_COMPRESSION_LEVEL);
    if (level != null) {
      levels.set(
          codec == CompressionCodecName.GZIP
              ? "zlib.compress.level"
              : "parquet.compression.codec.zstd.level",
          level);
    }
    return new ParquetCodecFactory(levels, FIRST_COMPRESSED_BYTES).getCompressor(codec);
  }

  private int number(String property, int otherwise) {
    return PropertyUtil.propertyAsInt(table, property, otherwise);
  }

  private static boolean isHonoured(String property, String value) {
    if (SIZES.contains(property)) {
      return Integer.parseInt(value) > 0;
    }
    return switch (property) {
      case PARQUET_COMPRESSION -> CODECS.contains(value.toLowerCase(Locale.ROOT));
      case PARQUET_PAGE_VERSION -> value.equals(PARQUET_PAGE_VERSION_DEFAULT);
      // Neither writer shreds.
      case PARQUET_COMPRESSION_LEVEL, PARQUET_SHRED_VARIANTS -> true;
      default ->
          property.startsWith(PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX)
              || !(property.startsWith("write.parquet.") || property.startsWith("parquet."));
    };
  }
}
