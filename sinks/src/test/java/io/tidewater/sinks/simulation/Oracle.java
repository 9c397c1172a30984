package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What each snapshot must hold, worked out with plain maps from its parent and the logs. */
final class Oracle {

  /** A row that another engine deleted, in the snapshot with this sequence number. */
  private record OutsideDelete(Event row, long sequence) {}

  private record State(
      Map<Event.Key, Event> rows,
      Map<Event.Key, Long> tombstones,
      Map<String, Long> offsets,
      List<OutsideDelete> outsideDeletes) {

    State copy() {
      return new State(
          new HashMap<>(rows),
          new HashMap<>(tombstones),
          new HashMap<>(offsets),
          new ArrayList<>(outsideDeletes));
    }
  }

  private final Map<Long, State> states = new HashMap<>();
  private State current = new State(Map.of(), Map.of(), Map.of(), List.of());

  long offset(String job) {
    return current.offsets.getOrDefault(job, 0L);
  }

  Map<Event.Key, Event> rows() {
    return current.rows;
  }

  Map<Event.Key, Long> tombstones() {
    return current.tombstones;
  }

  /**
   * Checks a job's snapshot.
   *
   * @param judgedAt the sequence number of the oldest snapshot that its writers compared with
   */
  void jobCommitted(
      long snapshot, String job, List<Event> events, long judgedAt, List<Event> found) {
    State next = current.copy();
    next.offsets.put(job, offset(job) + events.size());
    for (Event event : events) {
      if (event.isDelete()) {
        next.tombstones.merge(event.key(), event.version(), Math::max);
      } else {
        next.rows.merge(
            event.key(), event, (held, come) -> come.version() > held.version() ? come : held);
      }
    }
    next.rows.values().removeIf(row -> isBuried(row, next));

    // An outside delete that races with a batch may count as before it or as after it. So a row no
    // newer than the deleted one may be there or not, and the table settles which.
    Set<Event> candidates = new HashSet<>(events);
    candidates.addAll(current.rows.values());
    for (OutsideDelete raced : next.outsideDeletes) {
      Event.Key key = raced.row.key();
      Event expected = next.rows.get(key);
      if (raced.sequence > judgedAt
          && expected != null
          && expected.version() <= raced.row.version()) {
        next.rows.remove(key);
        found.stream()
            .filter(
                row -> row.key().equals(key) && candidates.contains(row) && !isBuried(row, next))
            .forEach(row -> next.rows.put(key, row));
      }
    }
    adopt(snapshot, next, found);
  }

  void outsiderCommitted(
      long snapshot, long sequence, List<Event> deleted, List<Event> edited, List<Event> found) {
    State next = current.copy();
    for (Event row : deleted) {
      next.rows.remove(row.key());
      next.outsideDeletes.add(new OutsideDelete(row, sequence));
    }
    edited.forEach(row -> next.rows.put(row.key(), row.edited()));
    adopt(snapshot, next, found);
  }

  void rolledBack(long snapshot, List<Event> found) {
    adopt(snapshot, states.get(snapshot), found);
  }

  private void adopt(long snapshot, State state, List<Event> found) {
    assertThat(found).containsExactlyInAnyOrderElementsOf(state.rows.values());
    states.put(snapshot, state);
    current = state;
  }

  private static boolean isBuried(Event row, State state) {
    return row.version() <= state.tombstones.getOrDefault(row.key(), -1L);
  }
}
