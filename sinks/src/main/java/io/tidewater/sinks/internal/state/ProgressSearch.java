package io.tidewater.sinks.internal.state;

import static io.tidewater.sinks.internal.state.StoredProgress.SNAPSHOT;
import static io.tidewater.sinks.internal.state.StoredProgress.VERSION_KEY;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.lineage.AncestorWalk;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotLookupCache;
import io.tidewater.sinks.model.LongProperty;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Finds the progress that belongs to a table's current snapshot: that of its nearest ancestor that
 * has any. The table's properties repeat the newest progress, but another engine's rollback does
 * not rewind them, so they count only where something shows that they are right.
 */
public final class ProgressSearch {
  /**
   * The property with a later snapshot, of another engine, at which the others were still right.
   */
  private static final String HOLDS_AT = StoredProgress.PREFIX + "holds-at";

  /** The property by which a user vouches for the progress of the snapshot with this id. */
  private static final String TRUST = "trust-progress-of";

  private static final SnapshotLookupCache<Boolean> WITNESSED = new SnapshotLookupCache<>();
  private static final SnapshotLookupCache<String> SALVAGED = new SnapshotLookupCache<>();

  /** A snapshot that has progress, or is from before the first that had. */
  private record Goal(long firstSequence) implements Predicate<Snapshot> {
    @Override
    public boolean test(Snapshot snapshot) {
      return StoredProgress.isIn(snapshot) || snapshot.sequenceNumber() < firstSequence;
    }
  }

  private final Table table;
  private final TableMetadata head;
  private final Map<String, String> properties;

  public ProgressSearch(Table table, TableMetadata head) {
    this.table = table;
    this.head = head;
    this.properties = StoredProgress.entriesIn(head.properties());
  }

  /** The progress as the table's properties should hold it; empty for none. */
  public Map<String, String> entries() {
    Snapshot current = head.currentSnapshot();
    Map<String, String> entries = new TreeMap<>(current == null ? Map.of() : find());
    entries.remove(HOLDS_AT);
    if (current != null && !entries.isEmpty() && !idOf(current).equals(entries.get(SNAPSHOT))) {
      entries.put(HOLDS_AT, idOf(current));
    }
    return entries;
  }

  private Map<String, String> find() {
    AncestorWalk kept = AncestorWalk.within(head, StoredProgress::isIn);
    if (kept.end() == AncestorWalk.End.FOUND) {
      return storedBy(kept.last());
    }
    if (!properties.containsKey(VERSION_KEY)) {
      return Map.of();
    }
    if (AncestorWalk.within(head, this::vouches).end() == AncestorWalk.End.FOUND) {
      return properties;
    }
    StoredProgress newest = StoredProgress.parse(properties);
    AncestorWalk trail = AncestorWalk.follow(table.io(), head, new Goal(newest.firstSequence()));
    Snapshot last = trail.last();
    if (trail.end() != AncestorWalk.End.LOST) {
      return StoredProgress.isIn(last) ? storedBy(last) : Map.of();
    }
    if (vouches(last)) {
      return properties;
    }
    if (last.sequenceNumber() <= newest.sequence()) {
      throw rolledBack();
    }
    if (isWitnessed(newest)) {
      return properties;
    }
    // The very next snapshot shows by its parent, if it has one, that the newest was undone.
    if (last.sequenceNumber() == newest.sequence() + 1 && last.parentId() != null) {
      throw rolledBack();
    }
    String id = properties.getOrDefault(SNAPSHOT, "");
    if (id.equals(head.properties().get(TRUST))) {
      return properties;
    }
    throw ConflictException.of(
        "Table %s may have been rolled back: no row of its jobs' last commit is to be found, and the history that would tell why has expired. Continuing could lose or double rows. If it was not rolled back, set the table property %s to %s. If it was: %s"
            .formatted(table.name(), TRUST, id, remedy()));
  }

  /** Whether this snapshot, or its parent, is one at which the properties were right. */
  private boolean vouches(Snapshot snapshot) {
    String parent = String.valueOf(snapshot.parentId());
    String holdsAt = properties.get(HOLDS_AT);
    return parent.equals(properties.get(SNAPSHOT))
        || parent.equals(holdsAt)
        || idOf(snapshot).equals(holdsAt);
  }

  private boolean isWitnessed(StoredProgress newest) {
    return WITNESSED.get(
        List.of(head.uuid(), head.currentSnapshot().snapshotId(), newest.sequence()),
        () ->
            newest
                .lastRows()
                .areIn(SinkTables.frozen(table, head), newest.jobs(), newest.sequence()));
  }

  private Map<String, String> storedBy(Snapshot snapshot) {
    Map<String, String> entries = StoredProgress.entriesIn(snapshot.summary());
    entries.put(SNAPSHOT, idOf(snapshot));
    if (PackedProgress.VERSION.equals(entries.get(VERSION_KEY))
        && !entries.containsKey(PackedProgress.KEY)) {
      String packed = packedIn(head, snapshot);
      if (packed.isEmpty()) {
        packed =
            head.snapshot(snapshot.snapshotId()) != null
                ? ManifestListHeader.read(table.io(), snapshot)
                : SALVAGED.get(
                    List.of(head.uuid(), snapshot.snapshotId()), () -> salvage(snapshot));
      }
      if (packed.isEmpty()) {
        throw rolledBack();
      }
      entries.putAll(LongProperty.split(PackedProgress.KEY, packed));
    }
    return entries;
  }

  /** If an expired snapshot's manifest list is gone, the properties of its time serve. */
  private String salvage(Snapshot expired) {
    try {
      return ManifestListHeader.read(table.io(), expired);
    } catch (NotFoundException deleted) {
      for (String location : AncestorWalk.earlierFiles(head)) {
        String packed =
            AncestorWalk.read(table.io(), location).map(old -> packedIn(old, expired)).orElse("");
        if (!packed.isEmpty()) {
          return packed;
        }
      }
      return "";
    }
  }

  private static String packedIn(TableMetadata version, Snapshot snapshot) {
    return idOf(snapshot).equals(version.properties().get(SNAPSHOT))
        ? LongProperty.read(version.properties(), PackedProgress.KEY)
        : "";
  }

  private ConflictException rolledBack() {
    return ConflictException.of(
        "Table %s was rolled back, and the record of its offsets at that point has expired. %s"
            .formatted(table.name(), remedy()));
  }

  private static String remedy() {
    return "Set the table to a snapshot whose summary has %1$s. If none is left, unset the table property %1$s, which forgets the offsets and delete markers, set source.start to where the rows end, and start with --from-table."
        .formatted(VERSION_KEY);
  }

  private static String idOf(Snapshot snapshot) {
    return Long.toString(snapshot.snapshotId());
  }
}
