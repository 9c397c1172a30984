package io.tidewater.sinks.model;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.lineage.Tombstones;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** The companion table that keeps a keyed table's deletes. */
public final class TombstoneTable {
  /**
   * Its property with the milliseconds for which a delete is kept. Without it, that is for good.
   */
  public static final String RETENTION = Tombstones.RETENTION;

  /** What its name has after that of the keyed table. */
  public static final String SUFFIX = Tombstones.SUFFIX;

  /** Tells a retention that somebody chose from the 30 days that release 0.1 stored unasked. */
  private static final String CHOSEN = "tidewater.tombstone-retention-chosen";

  /** Epoch milliseconds before which an earlier retention may have dropped deletes. */
  private static final String COMPLETE_SINCE = "tidewater.tombstones-complete-since";

  private static final Duration FORMER_DEFAULT = Duration.ofDays(30);

  private TombstoneTable() {}

  /** For how long the table keeps a delete; empty if for good. */
  public static Optional<Duration> retention(Table tombstones) {
    Map<String, String> properties = tombstones.properties();
    return Optional.ofNullable(properties.get(RETENTION))
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
        .filter(retention -> !retention.equals(FORMER_DEFAULT) || properties.containsKey(CHOSEN));
  }

  /**
   * The time, in epoch milliseconds, from which a keyed table's tombstones are all there. An older
   * record could bring back a key whose tombstone was dropped, even if they are now kept for good.
   */
  public static long completeSince(Catalog catalog, String keyedTable) {
    TableIdentifier name = TableIdentifier.parse(keyedTable + SUFFIX);
    return Catalogs.find(catalog, name).map(TombstoneTable::completeSince).orElse(Long.MIN_VALUE);
  }

  private static long completeSince(Table tombstones) {
    Map<String, String> properties = tombstones.properties();
    long noted = PropertyUtil.propertyAsLong(properties, COMPLETE_SINCE, Long.MIN_VALUE);
    String millis = properties.get(RETENTION);
    if (millis == null || tombstones.currentSnapshot() == null) {
      return noted;
    }
    long dropsBefore = System.currentTimeMillis() - Long.parseLong(millis);
    for (Snapshot snapshot : tombstones.snapshots()) {
      if (snapshot.sequenceNumber() == 1 && snapshot.timestampMillis() >= dropsBefore) {
        // Even its first tombstone is too young to have been dropped.
        return noted;
      }
    }
    return Math.max(noted, dropsBefore);
  }

  /**
   * Commits a retention, unless the table has it.
   *
   * @param retention null to keep deletes for good
   * @return whether the table changed
   */
  public static boolean retain(Table tombstones, @Nullable Duration retention) {
    String millis = retention == null ? null : Long.toString(retention.toMillis());
    if (Objects.equals(millis, tombstones.properties().get(RETENTION))
        && (millis == null || retention(tombstones).isPresent())) {
      return false;
    }
    UpdateProperties update = tombstones.updateProperties();
    long since = completeSince(tombstones);
    if (since != Long.MIN_VALUE) {
      update.set(COMPLETE_SINCE, Long.toString(since));
    }
    if (millis == null) {
      update.remove(RETENTION).remove(CHOSEN);
    } else {
      update.set(RETENTION, millis).set(CHOSEN, "true");
    }
    update.commit();
    return true;
  }
}
