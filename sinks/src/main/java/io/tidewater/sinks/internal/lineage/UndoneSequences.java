package io.tidewater.sinks.internal.lineage;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * The sequence numbers that a table's history passes over, as it does those of snapshots that were
 * rolled back. Only the snapshots on both sides show such a gap, so commits and expiry copy it to a
 * property.
 */
public final class UndoneSequences {
  /** Ranges such as {@code 25-25,31-40}, ends included. */
  public static final String PROPERTY = "tidewater.undone.v1";

  private static final int MAX_RANGES = 64;
  private static final Pattern RANGE = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

  private UndoneSequences() {}

  static boolean include(long sequence, TableMetadata table) {
    // All snapshots from format 1 have the number 0, so no gap shows among them.
    return sequence == 0
        || recorded(table).entrySet().stream()
            .anyMatch(range -> range.getKey() <= sequence && sequence <= range.getValue());
  }

  /**
   * The property with the gaps of the current history added, given the version before; empty for
   * none.
   */
  public static String in(TableMetadata table, TableMetadata base) {
    NavigableMap<Long, Long> ranges = recorded(table);
    for (Snapshot snapshot : SnapshotMark.ancestry(table)) {
      Snapshot parent = snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId());
      // Some engines drop the id of a parent that expires, so only a new snapshot is surely a
      // first.
      boolean isFirst = snapshot.parentId() == null && base.currentSnapshot() == null;
      long first = isFirst ? 1 : parent == null ? Long.MAX_VALUE : parent.sequenceNumber() + 1;
      if (first < snapshot.sequenceNumber()) {
        ranges.merge(first, snapshot.sequenceNumber() - 1, Math::max);
      }
    }
    while (ranges.size() > MAX_RANGES) {
      // Taking an old snapshot for undone costs a rebuilt index. The reverse could double a row.
      Map.Entry<Long, Long> oldest = ranges.pollFirstEntry();
      ranges.put(oldest.getKey(), Math.max(oldest.getValue(), ranges.pollFirstEntry().getValue()));
    }
    return ranges.entrySet().stream()
        .map(range -> range.getKey() + "-" + range.getValue())
        .collect(Collectors.joining(","));
  }

  private static NavigableMap<Long, Long> recorded(TableMetadata table) {
    NavigableMap<Long, Long> ranges = new TreeMap<>();
    RANGE
        .matcher(table.property(PROPERTY, ""))
        .results()
        .forEach(range -> ranges.put(Long.valueOf(range.group(1)), Long.valueOf(range.group(2))));
    return ranges;
  }
}
