package io.tidewater.jobs.many.status;

import io.tidewater.streams.progress.Cut;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Goes back through the cuts that the tables note, until the batches that the tables had at one of
 * them are those that its digest was made of.
 */
record CutSearch(List<BatchCursor> tables, Set<String> retired) {
  /** Each step reads a snapshot's progress, which may be in a file. */
  private static final int MAX_STEPS = 5_000;

  private static final String CAUSES =
      " A table may have stopped, been rolled back, have staged data or still be catching up. There is a set again once the job has brought all tables level.";

  ConsistentSet run() {
    for (int steps = 0; steps < MAX_STEPS; ) {
      Cut cut =
          tables.stream()
              .flatMap(table -> table.cut().stream())
              .max(Comparator.comparingLong(Cut::at))
              .orElse(null);
      if (cut == null) {
        return new ConsistentSet.None(
            steps == 0
                ? "The job has not committed to these tables yet."
                : "No checkpoint is in all tables." + CAUSES);
      }
      List<BatchCursor> current =
          tables.stream().filter(table -> !retired.contains(table.name)).toList();
      for (List<BatchCursor> members : List.of(tables, current)) {
        if (cut.digest().equals(digestOf(members))) {
          return found(cut, members, steps == 0);
        }
      }
      for (BatchCursor table : tables) {
        if (table.cut().filter(own -> own.at() == cut.at()).isPresent()) {
          steps++;
          Optional<ConsistentSet> end = stepBack(table);
          if (end.isPresent()) {
            return end.get();
          }
        }
      }
    }
    return new ConsistentSet.None(
        String.format(
                Locale.ROOT, "No checkpoint of the newest %,d commits is in all tables.", MAX_STEPS)
            + CAUSES);
  }

  private static Optional<ConsistentSet> stepBack(BatchCursor table) {
    try {
      return table.stepBack()
          ? Optional.empty()
          : Optional.of(
              new ConsistentSet.None(
                  "No recent checkpoint is in all tables, and the older snapshots of %s have expired."
                          .formatted(table.name)
                      + CAUSES));
    } catch (RuntimeException e) {
      return Optional.of(ConsistentSet.unreadable(table.name));
    }
  }

  private ConsistentSet found(Cut cut, List<BatchCursor> members, boolean isNewest) {
    Map<String, Long> snapshots = new TreeMap<>();
    members.forEach(table -> table.snapshotId().ifPresent(id -> snapshots.put(table.name, id)));
    return new ConsistentSet.Found(
        Instant.ofEpochMilli(cut.at()),
        snapshots,
        tables.stream()
            .map(table -> table.name)
            .filter(name -> !snapshots.containsKey(name))
            .toList(),
        isNewest);
  }

  private static String digestOf(List<BatchCursor> members) {
    return Cut.digestOf(
        members.stream().collect(Collectors.toMap(table -> table.name, BatchCursor::batch)));
  }
}
