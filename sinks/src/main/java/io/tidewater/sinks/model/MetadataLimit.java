package io.tidewater.sinks.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * For a catalog that caps a table's metadata file: maintenance then also expires snapshots by size.
 */
public final class MetadataLimit {
  /** The table property with the cap, in bytes. */
  public static final String PROPERTY = "tidewater.max-metadata-bytes";

  /** The rest is room for the commits that come before the next round of maintenance. */
  private static final double FULL = 0.8;

  private static final double AFTER_EXPIRY = 0.7;

  private MetadataLimit() {}

  /** The oldest snapshots that must go. Tags, branches and the table's minimum keep theirs. */
  public static List<Snapshot> excess(TableMetadata table) {
    long limit = table.propertyAsLong(PROPERTY, 0);
    long bytes = limit <= 0 ? 0 : TableMetadataParser.toJson(table).length();
    if (bytes <= FULL * limit) {
      return List.of();
    }
    Set<Long> held = held(table);
    List<Snapshot> oldestFirst = new ArrayList<>(table.snapshots());
    oldestFirst.sort(Comparator.comparingLong(Snapshot::sequenceNumber));
    List<Snapshot> excess = new ArrayList<>();
    for (Snapshot snapshot : oldestFirst) {
      if (bytes > AFTER_EXPIRY * limit && !held.contains(snapshot.snapshotId())) {
        excess.add(snapshot);
        bytes -= SnapshotParser.toJson(snapshot, false).length();
      }
    }
    return excess;
  }

  private static Set<Long> held(TableMetadata table) {
    Set<Long> held = new HashSet<>();
    table.refs().values().forEach(ref -> held.add(ref.snapshotId()));
    SnapshotUtil.ancestorIds(table.currentSnapshot(), table::snapshot).stream()
        .limit(
            table.propertyAsInt(
                TableProperties.MIN_SNAPSHOTS_TO_KEEP,
                TableProperties.MIN_SNAPSHOTS_TO_KEEP_DEFAULT))
        .forEach(held::add);
    return held;
  }
}
