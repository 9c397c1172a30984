package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.simulation.PartialEvent.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.JsonUtil;

/** Each snapshot must equal a plain fold, in version order, of the events that it has taken in. */
final class PartialOracle implements Oracle {
  private static final int EVENTS = 330;

  /** The column {@code value} of a key, as one version carried it. */
  private record Cell(Event.Key key, long version) {}

  private record State(
      Set<PartialEvent> events, Map<Cell, String> edits, Map<String, Long> offsets) {
    State copy() {
      return new State(new HashSet<>(events), new HashMap<>(edits), new HashMap<>(offsets));
    }
  }

  /** A delete comes after the values of its version. */
  private static final Comparator<PartialEvent> ORDER =
      Comparator.comparingLong(PartialEvent::version).thenComparing(PartialEvent::kind);

  private final Outsiders outsiders;
  private final Map<String, List<PartialEvent>> logs;
  private final Map<Long, State> states = new HashMap<>();
  private State current = new State(Set.of(), Map.of(), Map.of());

  /** Events of one version disagree only where no other engine's edit could be taken for them. */
  PartialOracle(Outsiders outsiders, Random random) {
    this.outsiders = outsiders;
    List<PartialEvent> events = new ArrayList<>();
    for (int version = 0; events.size() < EVENTS; version++) {
      Event.Key key = new Event.Key("r" + random.nextInt(3), random.nextInt(5));
      do {
        events.add(
            event(key, version, outsiders == Outsiders.NOTHING ? random.nextInt(3) : 0, random));
      } while (random.nextInt(5) == 0);
    }
    this.logs = Oracle.deal(events, true, random);
  }

  private static PartialEvent event(Event.Key key, int version, int variant, Random random) {
    int choice = random.nextInt(100);
    if (choice < 12) {
      return new PartialEvent(choice < 2 ? Kind.TRUNCATE : Kind.DELETE, key, version, Map.of());
    }
    Random ofVersion = new Random(version * 7919L + variant * 104_729L);
    Map<String, Object> values = new HashMap<>();
    values.put("day", ofVersion.nextInt(6) == 0 ? null : ofVersion.nextInt(3));
    values.put("value", ofVersion.nextInt(6) == 0 ? null : "v" + version + "." + variant);
    values.put("note", ofVersion.nextInt(6) == 0 ? null : "n" + version + "." + variant);
    values.put("x", 1000 + version * 10 + variant);
    values.put("y", 5000 + version * 10 + variant);
    values
        .keySet()
        .removeIf(name -> random.nextInt(PartialEvent.FIELDS.contains(name) ? 6 : 3) > 0);
    return new PartialEvent(Kind.VALUES, key, version, values);
  }

  @Override
  public Schema schema() {
    return PartialEvent.SCHEMA;
  }

  @Override
  public boolean isPartial() {
    return true;
  }

  @Override
  public Outsiders outsiders() {
    return outsiders;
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
    return current.events.stream()
        .filter(event -> event.kind() == Kind.DELETE)
        .collect(Collectors.toMap(PartialEvent::key, PartialEvent::version, Math::max));
  }

  /** Only a value that is there is changed, and at times to null. */
  @Override
  public Record edit(Record row) {
    String value = (String) row.getField("value");
    Record edited = row.copy();
    edited.setField("value", value == null || value.endsWith("+") ? null : value + "+");
    return edited;
  }

  @Override
  public void checkRows(List<Record> found) {
    List<String> expected = new ArrayList<>();
    fold()
        .forEach(
            (key, row) -> {
              Map<String, Object> values = new TreeMap<>();
              row.forEach(
                  (name, event) ->
                      values.put(
                          name, name.equals("version") ? event.version() : valueOf(name, event)));
              values.values().removeIf(Objects::isNull);
              expected.add(key + " " + values);
            });
    assertThat(found.stream().map(PartialOracle::describe))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Override
  public void jobCommitted(long snapshot, String job, int to, long judgedAt, List<Record> found) {
    State next = current.copy();
    next.events.addAll(logs.get(job).subList((int) offset(job), to));
    next.offsets.put(job, (long) to);
    adopt(snapshot, next, found);
  }

  @Override
  public void outsiderCommitted(
      long snapshot, long sequence, List<Record> deleted, List<Record> edited, List<Record> found) {
    State next = current.copy();
    for (Record row : deleted) {
      next.events.removeIf(event -> event.kind() == Kind.VALUES && event.key().equals(keyOf(row)));
      next.edits.keySet().removeIf(cell -> cell.key.equals(keyOf(row)));
    }
    for (Record row : edited) {
      if (row.getField("value") != null) {
        next.edits.put(
            new Cell(keyOf(row), fold().get(keyOf(row)).get("value").version()),
            (String) edit(row).getField("value"));
      }
    }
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

  /** The event that each value of each row is from. */
  private Map<Event.Key, Map<String, PartialEvent>> fold() {
    Map<Event.Key, Map<String, PartialEvent>> rows = new HashMap<>();
    for (PartialEvent event : current.events.stream().sorted(ORDER).toList()) {
      switch (event.kind()) {
        case TRUNCATE -> rows.clear();
        case DELETE -> rows.remove(event.key());
        case VALUES -> {
          Map<String, PartialEvent> row =
              rows.computeIfAbsent(event.key(), unused -> new HashMap<>());
          row.put("version", event);
          event
              .values()
              .keySet()
              .forEach(
                  name ->
                      row.merge(
                          name,
                          event,
                          (held, next) ->
                              held.version() == next.version() && isHigher(name, held, next)
                                  ? held
                                  : next));
        }
      }
    }
    return rows;
  }

  private static boolean isHigher(String name, PartialEvent one, PartialEvent other) {
    return Objects.toString(one.values().get(name), "")
            .compareTo(Objects.toString(other.values().get(name), ""))
        > 0;
  }

  private Object valueOf(String name, PartialEvent event) {
    Cell cell = new Cell(event.key(), event.version());
    return name.equals("value") && current.edits.containsKey(cell)
        ? current.edits.get(cell)
        : event.values().get(name);
  }

  private static String describe(Record row) {
    Map<String, Object> values = new TreeMap<>();
    values.put("version", row.getField("version"));
    PartialEvent.COLUMNS.forEach(name -> values.put(name, row.getField(name)));
    if (row.getField("_extra") instanceof String extra) {
      JsonUtil.parse(extra, json -> json)
          .properties()
          .forEach(field -> values.put(field.getKey(), field.getValue().asInt()));
    }
    values.values().removeIf(Objects::isNull);
    return keyOf(row) + " " + values;
  }

  private static Event.Key keyOf(Record row) {
    return new Event.Key(row.get(0, String.class), row.get(1, Long.class));
  }
}
