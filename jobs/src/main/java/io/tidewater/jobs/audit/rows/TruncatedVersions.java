package io.tidewater.jobs.audit.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.iceberg.Table;

/** The versions that truncates of the source table have removed. */
final class TruncatedVersions {
  private final RowKeys keys;
  private byte[] read = {};
  private byte[] recorded = {};

  TruncatedVersions(RowKeys keys) {
    this.keys = keys;
  }

  void add(TextRow truncate) {
    byte[] version = keys.version(truncate);
    read = Arrays.compareUnsigned(version, read) > 0 ? version : read;
  }

  /** Adds the truncate that the table records, since Kafka may no longer have it. */
  void trust(Table table, RowShape shape) {
    String mark = table.properties().get("tidewater.progress.truncated-at");
    if (mark != null && shape.orderBy().indexOf(SystemColumns.SOURCE_POSITION.name()) == 0) {
      // The mark begins with a byte for "not null", then the position up to a zero.
      String text = new String(HexFormat.of().parseHex(mark), UTF_8);
      recorded =
          new SortKey().text(text.substring(1, text.indexOf(0))).number(Long.MAX_VALUE).toBytes();
    }
  }

  boolean removes(TextRow row) {
    return reaches(read, row);
  }

  boolean mayRemove(TextRow row) {
    return removes(row) || reaches(recorded, row);
  }

  private boolean reaches(byte[] version, TextRow row) {
    return version.length > 0 && Arrays.compareUnsigned(keys.version(row), version) <= 0;
  }
}
