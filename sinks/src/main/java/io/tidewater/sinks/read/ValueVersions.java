package io.tidewater.sinks.read;

import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.index.VersionDecoder;
import io.tidewater.sinks.internal.merge.StoredVersions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** Reads a table's {@code _versions}, for Tidewater's own jobs. For use by one thread. */
@Internal
public final class ValueVersions {
  private final String table;
  private final RecordEncoder encoder;
  private final VersionDecoder decoder;

  /**
   * For rows of these columns.
   *
   * @param orderBy the first columns of the sink's order, enough to tell any two versions apart
   */
  public ValueVersions(String table, Schema columns, List<String> orderBy) {
    this.table = table;
    this.encoder = new RecordEncoder(columns, orderBy);
    this.decoder = new VersionDecoder(columns, orderBy);
  }

  /** The row's own version. */
  public byte[] of(Record row) {
    return encoder.encode(row);
  }

  /** By field id, the versions of those of a row's values that are older than the row. */
  public Map<Integer, byte[]> ofOlderValues(byte[] stored) {
    return StoredVersions.ofOlderValues(stored, table);
  }

  /** A version's texts as strings and its integers as longs, by column. */
  public Map<String, Object> decode(byte[] version) {
    return decoder.decode(version);
  }

  /** Compares two versions as far as both go, since a stored one may have more columns. */
  public static int compare(byte[] one, byte[] other) {
    int length = Math.min(one.length, other.length);
    return Arrays.compareUnsigned(one, 0, length, other, 0, length);
  }
}
