package io.tidewater.sinks.internal.state;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * All that a table records of the jobs that write it. Each commit puts this in its snapshot's
 * summary, which a rollback rewinds, and in the table's properties, which outlive expiry.
 *
 * @param tombstones the snapshot of the tombstone table that belongs with this one
 * @param firstSequence the sequence number of the first snapshot that had progress
 * @param sequence the sequence number of the snapshot that stored this
 */
public record StoredProgress(
    Map<String, Progress> jobs,
    SnapshotMark tombstones,
    Truncation truncation,
    long firstSequence,
    long sequence,
    LastRows lastRows) {

  /** What every stored key begins with. */
  public static final String PREFIX = "tidewater.progress.";

  /** The property with the id of the snapshot that the other properties are a copy from. */
  public static final String SNAPSHOT = PREFIX + "snapshot";

  /** Not a job: under this name are the notes of the table's gate. */
  public static final String GATE = "publish";

  /** Not a job: under this name a history notes what it was computed from. */
  public static final String HISTORY = "history";

  /** The entry that all progress has. */
  public static final String VERSION_KEY = PREFIX + "version";

  private static final String VERSION = "1";
  private static final String ROWS_SEQUENCE = PREFIX + "rows-sequence";
  private static final String ROWS_FROM = PREFIX + "rows-from";
  private static final String FIRST_SEQUENCE = PREFIX + "first-sequence";
  private static final String SEQUENCE = PREFIX + "sequence";
  private static final String TOMBSTONE_SNAPSHOT = PREFIX + "tombstone-snapshot";
  private static final String TOMBSTONE_SEQUENCE = PREFIX + "tombstone-sequence";
  private static final String TRUNCATED_AT = PREFIX + "truncated-at";
  private static final String TRUNCATED_SEQUENCE = PREFIX + "truncated-sequence";
  private static final StoredProgress NONE =
      new StoredProgress(Map.of(), SnapshotMark.EMPTY, Truncation.NONE, 0, 0, LastRows.NONE);

  /** The progress as of the current snapshot in this version of the table. */
  public static StoredProgress read(Table table, TableMetadata head) {
    Map<String, String> entries = asProperties(table, head);
    return entries.isEmpty() ? NONE : parse(entries);
  }

  /** What the properties should hold for that snapshot. */
  public static Map<String, String> asProperties(Table table, TableMetadata head) {
    return new ProgressSearch(table, head).entries();
  }

  public static boolean isIn(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(VERSION_KEY);
  }

  /** The entries of progress among a table's properties or in a snapshot's summary. */
  public static Map<String, String> entriesIn(Map<String, String> all) {
    Map<String, String> entries = new TreeMap<>(all);
    entries.keySet().removeIf(key -> !key.startsWith(PREFIX));
    return entries;
  }

  /** The sequence number of the tombstone table's snapshot that this one names; 0 for none. */
  public static long tombstoneSequenceIn(Snapshot snapshot) {
    return snapshot.summary() == null
        ? 0
        : Long.parseLong(snapshot.summary().getOrDefault(TOMBSTONE_SEQUENCE, "0"));
  }

  /**
   * Whether another engine has changed rows since the last truncate, in a snapshot that remains.
   */
  public boolean isEditedSinceTruncate(TableMetadata head) {
    Snapshot current = head.currentSnapshot();
    if (current == null || truncation.sequence() == 0) {
      return false;
    }
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(current.snapshotId(), head::snapshot)) {
      if (snapshot.sequenceNumber() <= truncation.sequence()) {
        break;
      }
      if (!isIn(snapshot) && !DataOperations.REPLACE.equals(snapshot.operation())) {
        return true;
      }
    }
    return false;
  }

  /** What a snapshot stores in which no job moves. */
  public StoredProgress carried(SnapshotMark newTombstones, long newSequence) {
    return new StoredProgress(
        jobs, newTombstones, truncation, firstSequence, newSequence, lastRows);
  }

  /** The same, for a snapshot in which a job changes rows. */
  public StoredProgress changingRowsSince(StoredProgress before) {
    return new StoredProgress(
        jobs,
        tombstones,
        truncation,
        firstSequence,
        sequence,
        LastRows.between(before.jobs, jobs, sequence));
  }

  public Progress of(String job) {
    return jobs.getOrDefault(job, Progress.NONE);
  }

  /** What the snapshot with this sequence number stores: one job moves, the others carry over. */
  public StoredProgress with(
      String job, Batch batch, SnapshotMark newTombstones, long newSequence) {
    Map<String, Progress> all = new TreeMap<>(jobs);
    all.put(job, batch.progress());
    return new StoredProgress(
        all,
        newTombstones,
        truncation.after(batch.parts(), newSequence),
        firstOr(newSequence),
        newSequence,
        lastRows);
  }

  /** The same, with these notes under a name that no job has. */
  public StoredProgress noting(String name, Map<String, String> notes) {
    Map<String, Progress> all = new TreeMap<>(jobs);
    all.put(name, Progress.NONE.after(Advance.ofNotes(notes), null));
    return new StoredProgress(all, tombstones, truncation, firstSequence, sequence, lastRows);
  }

  /** What a snapshot stores in which the jobs stand where they do in another table. */
  public StoredProgress following(StoredProgress leader, long newSequence) {
    Map<String, Progress> all = new TreeMap<>(jobs);
    all.keySet().retainAll(Set.of(GATE));
    all.putAll(leader.jobs);
    return new StoredProgress(
        all, tombstones, truncation, firstOr(newSequence), newSequence, lastRows);
  }

  public Map<String, String> entries() {
    Map<String, String> entries = new TreeMap<>();
    entries.put(VERSION_KEY, VERSION);
    entries.put(FIRST_SEQUENCE, Long.toString(firstSequence));
    entries.put(SEQUENCE, Long.toString(sequence));
    entries.put(TOMBSTONE_SNAPSHOT, Long.toString(tombstones.id()));
    entries.put(TOMBSTONE_SEQUENCE, Long.toString(tombstones.sequence()));
    if (!truncation.equals(Truncation.NONE)) {
      entries.put(TRUNCATED_AT, truncation.version());
      entries.put(TRUNCATED_SEQUENCE, Long.toString(truncation.sequence()));
    }
    if (lastRows.sequence() != sequence) {
      entries.put(ROWS_SEQUENCE, Long.toString(lastRows.sequence()));
    }
    if (!lastRows.ranges().isEmpty()) {
      entries.put(ROWS_FROM, ProgressFormat.text(lastRows.ranges()));
    }
    jobs.forEach(
        (job, progress) ->
            ProgressFormat.write(progress)
                .forEach((key, value) -> entries.put(PREFIX + job + "." + key, value)));
    return entries;
  }

  /** Reads what {@link #asProperties} gives. */
  public static StoredProgress parse(Map<String, String> stored) {
    String version = stored.get(VERSION_KEY);
    if (!VERSION.equals(version) && !PackedProgress.VERSION.equals(version)) {
      throw ConflictException.of(
          "The table's progress has format version %s, and this release reads only %s and %s. Use the release that wrote it, or a later one."
              .formatted(version, VERSION, PackedProgress.VERSION));
    }
    try {
      Map<String, String> entries =
          VERSION.equals(version) ? stored : PackedProgress.unpack(stored);
      Map<String, Progress> jobs = new TreeMap<>();
      for (String key : ProgressFormat.below(PREFIX, entries).keySet()) {
        int dot = key.indexOf('.');
        if (dot > 0) {
          jobs.computeIfAbsent(
              key.substring(0, dot),
              job -> ProgressFormat.read(ProgressFormat.below(PREFIX + job + ".", entries)));
        }
      }
      return new StoredProgress(
          jobs,
          new SnapshotMark(
              number(entries, TOMBSTONE_SNAPSHOT), number(entries, TOMBSTONE_SEQUENCE)),
          entries.containsKey(TRUNCATED_AT)
              ? new Truncation(entries.get(TRUNCATED_AT), number(entries, TRUNCATED_SEQUENCE))
              : Truncation.NONE,
          number(entries, FIRST_SEQUENCE),
          number(entries, SEQUENCE),
          new LastRows(
              number(entries, entries.containsKey(ROWS_SEQUENCE) ? ROWS_SEQUENCE : SEQUENCE),
              ProgressFormat.ranges(entries.getOrDefault(ROWS_FROM, ""))));
    } catch (RuntimeException e) {
      throw ConflictException.of(
          "The table's " + PREFIX + "* entries are damaged: " + e.getMessage());
    }
  }

  private long firstOr(long newSequence) {
    return jobs.isEmpty() ? newSequence : firstSequence;
  }

  private static long number(Map<String, String> entries, String key) {
    return Long.parseLong(entries.getOrDefault(key, "no " + key));
  }
}
