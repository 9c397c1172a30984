package io.tidewater.cli.init;

import io.tidewater.cli.init.Node.Fields;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Guesses a database table's primary key from its changes, whose values do not name it. */
final class ChangeKey {
  private final List<Step> steps = new ArrayList<>();
  private List<String> kafkaKey = List.of();

  private record Step(String op, Fields row) {}

  /** Takes the row after a change, or before a delete. */
  void add(String op, Fields row) {
    steps.add(new Step(op, row));
  }

  /** Takes a record's Kafka key, in which Debezium puts the primary key. */
  void addKafkaKey(Fields key) {
    kafkaKey = List.copyOf(key.fields().keySet());
  }

  boolean isFromKafka(List<String> candidates) {
    return !kafkaKey.isEmpty() && candidates.containsAll(kafkaKey);
  }

  /**
   * The fields of the key; none if no field can be one.
   *
   * @param candidates the fields whose type a key may have, in the table's order
   */
  List<String> choose(List<String> candidates, String table) {
    if (isFromKafka(candidates)) {
      return kafkaKey;
    }
    List<String> present =
        candidates.stream()
            .filter(
                name ->
                    steps.stream().allMatch(step -> step.row().get(name) instanceof Node.Scalar))
            .toList();
    List<String> ids =
        present.stream()
            .filter(name -> Words.of(name).isId())
            .sorted(Comparator.comparingInt(name -> JobChoice.idRank(Words.of(name), table)))
            .toList();
    if (!ids.isEmpty() && Words.of(ids.get(0)).is("id")) {
      // A connector that restarts sends inserts again, which must not count against this one.
      return List.of(ids.get(0));
    }
    List<List<String>> keys = new ArrayList<>();
    ids.forEach(id -> keys.add(List.of(id)));
    for (int length = 1; length <= Math.min(3, present.size()); length++) {
      keys.add(present.subList(0, length));
    }
    return keys.stream().filter(this::isUnique).findFirst().orElse(List.of());
  }

  /** Whether no row is created while another one has its values in these fields. */
  private boolean isUnique(List<String> key) {
    Map<List<String>, Fields> created = new HashMap<>();
    for (Step step : steps) {
      List<String> values = key.stream().map(step.row()::text).toList();
      if (step.op().equals("d")) {
        created.remove(values);
      } else if (!step.op().equals("u")) {
        Fields other = created.put(values, step.row());
        if (other != null && !other.equals(step.row())) {
          return false;
        }
      }
    }
    return true;
  }
}
