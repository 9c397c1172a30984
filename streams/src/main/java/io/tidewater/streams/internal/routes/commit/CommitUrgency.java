package io.tidewater.streams.internal.routes.commit;

import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.streams.progress.PutOffCommits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Decides when a table commits. One that only passes over the records of others does so now and
 * then, so that Kafka's retention never overtakes its offsets, and soon after its topics fall
 * quiet.
 */
final class CommitUrgency {

  private static final int QUIET_CHECKPOINTS = 3;

  private static final List<String> OF_OTHERS =
      List.of(
          Counts.READ,
          Counts.IGNORED,
          Counts.ignoredBecause(FieldMatch.NOT_TAKEN),
          Counts.ignoredBecause(SideOwner.OTHER_PIPELINE));

  private int putOff;
  private long putOffSince;
  private int quiet;
  private long lastRead = -1;
  private boolean hasWoken;
  private boolean hasSettled;

  /**
   * Asked once at each checkpoint at which the table's progress has moved and no row has changed.
   */
  boolean isDue(Progress committed, Progress next, long nowNanos) {
    if (!hasSettled && hasOnlyWoken(committed, next)) {
      hasWoken = true;
      return false;
    }
    long read = next.counts().getOrDefault(Counts.READ, 0L);
    quiet = read == lastRead ? quiet + 1 : 0;
    lastRead = read;
    if (putOff++ == 0) {
      putOffSince = nowNanos;
    }
    return hasOwnNews(committed, next)
        || quiet >= QUIET_CHECKPOINTS
        || (putOff >= PutOffCommits.CHECKPOINTS
            && nowNanos - putOffSince >= PutOffCommits.LEAST_TIME.toNanos());
  }

  /** Told at each checkpoint at which the table's progress has not moved. */
  void unmoved() {
    hasSettled |= hasWoken;
  }

  void committed() {
    hasSettled = true;
    putOff = 0;
    quiet = 0;
    lastRead = -1;
  }

  /**
   * After a start, idle partitions count as busy until they have been quiet for long enough again.
   * To commit that, and then its end, would give every quiet table two snapshots for each start.
   */
  private static boolean hasOnlyWoken(Progress committed, Progress next) {
    Map<String, String> notes = new HashMap<>(next.notes());
    for (String note : List.of(ProgressKeys.HELD_BACK_BY, ProgressKeys.IDLE)) {
      notes.compute(note, (name, now) -> committed.notes().get(name));
    }
    return committed.notes().containsKey(ProgressKeys.IDLE)
        && !committed.notes().containsKey(ProgressKeys.HELD_BACK_BY)
        && committed.equals(
            new Progress(
                next.batch(),
                next.topics(),
                next.watermark(),
                next.counts(),
                next.gaps(),
                next.marks(),
                notes));
  }

  private static boolean hasOwnNews(Progress committed, Progress next) {
    return !Objects.equals(committed.watermark(), next.watermark())
        || !committed.gaps().equals(next.gaps())
        || !partitionsOf(committed).equals(partitionsOf(next))
        || !ownCounts(committed).equals(ownCounts(next));
  }

  private static Map<String, List<?>> partitionsOf(Progress progress) {
    Map<String, List<?>> partitions = new HashMap<>();
    progress
        .topics()
        .forEach(
            (name, topic) ->
                partitions.put(name, List.of(topic.id(), topic.epoch(), topic.offsets().size())));
    return partitions;
  }

  /** Replay's counts have a prefix. */
  private static Map<String, Long> ownCounts(Progress progress) {
    Map<String, Long> counts = new HashMap<>(progress.counts());
    counts
        .entrySet()
        .removeIf(
            count ->
                count.getValue() == 0 || OF_OTHERS.stream().anyMatch(count.getKey()::endsWith));
    return counts;
  }
}
