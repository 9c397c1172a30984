package io.tidewater.sinks.internal;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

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
    long sequence) {

  /** What every stored key begins with. */
  public static final String PREFIX = "tidewater.progress.";

  /** The property with the id of the snapshot that the other properties are a copy from. */
  public static final String SNAPSHOT = PREFIX + "snapshot";

  /** Not a job: under this name are the notes of the table's gate. */
  public static final String GATE = "publish";

  /** Not a job: under this name a history notes what it was worked out from. */
  public static final String HISTORY = "history";

  private static final String VERSION = "1";
  private static final String VERSION_KEY = PREFIX + "version";
  private static final String FIRST_SEQUENCE = PREFIX + "first-sequence";
  private static final String SEQUENCE = PREFIX + "sequence";
  private static final String TOMBSTONE_SNAPSHOT = PREFIX + "tombstone-snapshot";
  private static final String TOMBSTONE_SEQUENCE = PREFIX + "tombstone-sequence";
  private static final String TRUNCATED_AT = PREFIX + "truncated-at";
  private static final String TRUNCATED_SEQUENCE = PREFIX + "truncated-sequence";
  private static final StoredProgress NONE =
      new StoredProgress(Map.of(), SnapshotMark.EMPTY, Truncation.NONE, 0, 0);

  /** The progress as of the table's current snapshot. */
  public static StoredProgress read(TableMetadata table) {
    Snapshot oldest = null;
    for (Snapshot ancestor : SnapshotMark.ancestry(table)) {
      if (ancestor.summary() != null && ancestor.summary().containsKey(VERSION_KEY)) {
        return parse(ancestor.summary());
      }
      oldest = ancestor;
    }
    if (oldest == null
        || oldest.parentId() == null
        || !table.properties().containsKey(VERSION_KEY)) {
      return NONE;
    }
    StoredProgress newest = parse(table.properties());
    // The very next snapshot shows by its parent whether that one was rolled back. Later ones
    // cannot.
    if (oldest.sequenceNumber() > newest.sequence + 1
        || oldest.parentId().toString().equals(table.properties().get(SNAPSHOT))) {
      return newest;
    }
    if (oldest.sequenceNumber() < newest.firstSequence) {
      return NONE;
    }
    throw new TableConflictException(
        "The table was rolled back, and the snapshot that held its offsets at that point"
            + " has expired. Set the table to a snapshot whose summary has "
            + VERSION_KEY
            + ".");
  }

  /** What the properties should hold for the current snapshot; null if they alone know. */
  public static @Nullable Map<String, String> asProperties(TableMetadata table) {
    for (Snapshot ancestor : SnapshotMark.ancestry(table)) {
      if (ancestor.summary() != null && ancestor.summary().containsKey(VERSION_KEY)) {
        Map<String, String> entries = new TreeMap<>(ancestor.summary());
        entries.keySet().removeIf(key -> !key.startsWith(PREFIX));
        entries.put(SNAPSHOT, Long.toString(ancestor.snapshotId()));
        return entries;
      }
    }
    return read(table).jobs.isEmpty() ? Map.of() : null;
  }

  /** The sequence number of the tombstone table's snapshot that this one names; 0 for none. */
  public static long tombstoneSequenceIn(Snapshot snapshot) {
    return snapshot.summary() == null
        ? 0
        : Long.parseLong(snapshot.summary().getOrDefault(TOMBSTONE_SEQUENCE, "0"));
  }

  /** What a snapshot stores in which no job moves. */
  public StoredProgress carried(SnapshotMark newTombstones, long newSequence) {
    return new StoredProgress(jobs, newTombstones, truncation, firstSequence, newSequence);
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
        jobs.isEmpty() ? newSequence : firstSequence,
        newSequence);
  }

  /** The same, with these notes under a name that no job has. */
  public StoredProgress noting(String name, Map<String, String> notes) {
    Map<String, Progress> all = new TreeMap<>(jobs);
    all.put(name, Progress.NONE.after(Advance.ofNotes(notes), null));
    return new StoredProgress(all, tombstones, truncation, firstSequence, sequence);
  }

  /** What a snapshot stores in which the jobs stand where they do in another table. */
  public StoredProgress following(StoredProgress leader, long newSequence) {
    Map<String, Progress> all = new TreeMap<>(jobs);
    all.keySet().retainAll(Set.of(GATE));
    all.putAll(leader.jobs);
    return new StoredProgress(
        all, tombstones, truncation, jobs.isEmpty() ? newSequence : firstSequence, newSequence);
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
    jobs.forEach(
        (job, progress) ->
            ProgressFormat.write(progress)
                .forEach((key, value) -> entries.put(PREFIX + job + "." + key, value)));
    return entries;
  }

  static StoredProgress parse(Map<String, String> entries) {
    String version = entries.get(VERSION_KEY);
    if (!VERSION.equals(version)) {
      throw new TableConflictException(
          "The table's progress has format version %s, and this release reads only %s. Use the release that wrote it, or a later one."
              .formatted(version, VERSION));
    }
    try {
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
          number(entries, SEQUENCE));
    } catch (RuntimeException e) {
      throw new TableConflictException(
          "The table's " + PREFIX + "* entries are damaged: " + e.getMessage());
    }
  }

  private static long number(Map<String, String> entries, String key) {
    return Long.parseLong(entries.getOrDefault(key, "no " + key));
  }
}
