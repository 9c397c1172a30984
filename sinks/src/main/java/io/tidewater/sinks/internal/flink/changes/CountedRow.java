package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.index.KeyHash;
import org.jspecify.annotations.Nullable;

/**
 * A row that comes or goes, on its way to the task that adds up its key's.
 *
 * @param route the hash of the key, or else of the row
 * @param key empty if the row has none
 * @param isNet whether nothing can cancel it, so that it need not wait
 */
@SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
public record CountedRow(int route, long step, byte[] key, byte[] row, int count, boolean isNet) {
  private static final byte[] NO_KEY = {};

  /** The key may be null. */
  public static CountedRow of(
      long step, byte @Nullable [] key, byte[] row, int count, boolean isNet) {
    return new CountedRow(
        routeOf(key == null ? row : key), step, key == null ? NO_KEY : key, row, count, isNet);
  }

  public static int routeOf(byte[] key) {
    return Long.hashCode(KeyHash.of(key));
  }
}
