package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** What each snapshot must hold, worked out with plain maps from its parent and the logs. */
final class WholeRowOracle implements Oracle {
  private static final int EVENTS = 330;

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

  private final Map<String, List<Event>> logs;

  WholeRowOracle(boolean keyed, Random random) {
    List<Event> events = new ArrayList<>();
    for (int version = 0; version < EVENTS; version++) {
      Event.Key key = new Event.Key("r" + random.nextInt(3), keyed ? random.nextInt(8) : version);
      events.add(
          new Event(
              key, version, random.nextInt(3), "v" + version, keyed && random.nextInt(6) == 0));
    }
    this.logs = Oracle.deal(events, keyed, random);
  }

  @Override
  public Schema schema() {
    return Event.SCHEMA;
  }

  @Override
  public boolean isPartial() {
    return false;
  }

  @Override
  public Outsiders outsiders() {
    return Outsiders.ANYTHING;
  }

  @Override
  public Map<String, List<? extends Logged>> logs() {
    return Map.copyOf(logs);
  }

  @Override
  public long offset(String job) {
    return current.offsets.getOrDefault(job, 0L);
  }

  @Override
  public Map<Event.Key, Long> tombstones() {
    return current.tombstones;
  }

  @Override
  public Record edit(Record row) {
    return row.copy("value", Event.of(row).edited().value());
  }

  @Override
  public void checkRows(List<Record> found) {
    assertThat(found.stream().map(Event::of))
        .containsExactlyInAnyOrderElementsOf(current.rows.values());
  }

  @Override
  public void jobCommitted(long snapshot, String job, int to, long judgedAt, List<Record> found) {
    List<Event> events = logs.get(job).subList((int) offset(job), to);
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
            .map(Event::of)
            .filter(
                row -> row.key().equals(key) && candidates.contains(row) && !isBuried(row, next))
            .forEach(row -> next.rows.put(key, row));
      }
    }
    adopt(snapshot, next, found);
  }

  @Override
  public void outsiderCommitted(
      long snapshot, long sequence, List<Record> deleted, List<Record> edited, List<Record> found) {
    State next = current.copy();
    for (Event row : deleted.stream().map(Event::of).toList()) {
      next.rows.remove(row.key());
      next.outsideDeletes.add(new OutsideDelete(row, sequence));
    }
    edited.stream().map(Event::of).forEach(row -> next.rows.put(row.key(), row.edited()));
    adopt(snapshot, next, found);
  }

  @Override
  public void rolledBack(long snapshot, List<Record> found) {
    adopt(snapshot, states.get(snapshot), found);
  }

  private void adopt(long snapshot, State state, List<Record> found) {
    states.put(snapshot, state);
    current = state;
    checkRows(found);
  }

  private static boolean isBuried(Event row, State state) {
    return row.version() <= state.tombstones.getOrDefault(row.key(), -1L);
  }
}
