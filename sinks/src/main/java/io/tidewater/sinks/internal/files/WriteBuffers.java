package io.tidewater.sinks.internal.files;

import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Bounds in bytes what Parquet's writer holds. Left alone, it looks at the size of a page after 100
 * to 10,000 rows, however large they are.
 */
public final class WriteBuffers {
  /** A look costs a pass over the columns, which would show in the stream if each row had one. */
  static final int STREAM_ROWS_BETWEEN_LOOKS = 4;

  private static final int HEAP_DIVISOR = 8;

  private WriteBuffers() {}

  /**
   * The share of a copy's memory that it takes to hold this file's rows. Until a file is closed,
   * Parquet keeps the lowest and the highest value of each row group whole.
   */
  public static double shareOfCopy(Table table, DataFile file) {
    double rowGroups = (double) file.fileSizeInBytes() / rowGroupBytes(table);
    double rowBytes = (double) file.fileSizeInBytes() / Math.max(1, file.recordCount());
    return rowGroups * 2 * rowBytes / heapShare();
  }

  static Map<String, String> ofStream(Table table) {
    return settings(STREAM_ROWS_BETWEEN_LOOKS, rowGroupBytes(table));
  }

  static Map<String, String> ofCopy(Table table) {
    return settings(1, rowGroupBytes(table));
  }

  static Map<String, String> settings(int rowsBetweenLooks, long rowGroupBytes) {
    Map<String, String> settings = new HashMap<>();
    settings.put(PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1");
    settings.put(PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, Integer.toString(rowsBetweenLooks));
    settings.put(PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString(rowGroupBytes));
    return settings;
  }

  /** A writer holds one row group, and a reader two while it goes from one to the next. */
  static long rowGroupBytes(Table table) {
    return Math.min(
        heapShare(),
        PropertyUtil.propertyAsLong(
            table.properties(),
            PARQUET_ROW_GROUP_SIZE_BYTES,
            PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT));
  }

  private static long heapShare() {
    return Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;
  }
}
