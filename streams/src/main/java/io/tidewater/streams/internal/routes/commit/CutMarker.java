package io.tidewater.streams.internal.routes.commit;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Cut;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out the {@link Cut} that a checkpoint's commits note. */
final class CutMarker {
  /**
   * A table at a barrier.
   *
   * @param nextBatch the one that a commit would give it
   * @param readUpTo of the topics that it reads; empty if no reader has begun on them
   */
  record Standing(
      String table,
      Progress committed,
      Progress.LastBatch nextBatch,
      Map<String, TopicPosition> readUpTo) {}

  private Cut last = new Cut(0, "");
  private Set<Integer> lastRoutes = Set.of();

  /**
   * Returns the cut, and may add a table to those that commit. That is when the tables have come
   * level and no commit would say so.
   *
   * @param running the id of every route that is open
   * @param ready those of them that have no commit under way
   * @param isSettled whether no table is stopped
   * @param isLast whether no more routes can open
   */
  Cut mark(
      Set<Integer> running,
      List<Standing> ready,
      Set<String> committing,
      boolean isSettled,
      boolean isLast) {
    boolean areTheSame = running.equals(lastRoutes);
    lastRoutes = running;
    for (Standing table : ready) {
      last = Cut.in(table.committed).filter(noted -> noted.at() > last.at()).orElse(last);
    }
    boolean isLevel = ready.size() == running.size() && areLevel(ready);
    if (committing.isEmpty()
        && isLevel
        && isSettled
        && (areTheSame || isLast)
        && !digestAfter(ready, committing).equals(last.digest())) {
      ready.stream()
          .filter(table -> table.committed.batch().number() > 0)
          .max(Comparator.comparingLong(table -> table.committed.batch().cutAt()))
          .ifPresent(table -> committing.add(table.table));
    }
    if (!committing.isEmpty()) {
      last =
          new Cut(
              Math.max(System.currentTimeMillis(), last.at() + 1),
              isLevel ? digestAfter(ready, committing) : "");
    }
    return last;
  }

  private static String digestAfter(List<Standing> tables, Set<String> committing) {
    Map<String, Progress.LastBatch> batches = new HashMap<>();
    for (Standing table : tables) {
      batches.put(
          table.table,
          committing.contains(table.table) ? table.nextBatch : table.committed.batch());
    }
    return Cut.digestOf(batches);
  }

  private static boolean areLevel(List<Standing> tables) {
    Map<String, Map<Integer, Long>> offsets = new HashMap<>();
    for (Standing table : tables) {
      if (table.readUpTo.isEmpty()) {
        return false;
      }
      for (var topic : table.readUpTo.entrySet()) {
        Map<Integer, Long> other = offsets.put(topic.getKey(), topic.getValue().offsets());
        if (other != null && !other.equals(topic.getValue().offsets())) {
          return false;
        }
      }
    }
    return true;
  }
}
