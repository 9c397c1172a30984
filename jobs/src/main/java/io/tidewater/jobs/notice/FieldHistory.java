package io.tidewater.jobs.notice;

import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import io.tidewater.sinks.model.LongProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;

/**
 * The sets of fields that each topic's rows have had, kept in the table's properties. Readers meet
 * them in any order, so each is stored with its time, and the changes are worked out on reading.
 */
public final class FieldHistory {
  private static final int MAX_IN_TOPIC = 50;

  private FieldHistory() {}

  /** Stores the set, unless the table has it for that time already. */
  public static void note(Table table, FieldsSeen seen) {
    List<FieldsSeen> sets =
        new ArrayList<>(byTopic(table.properties()).getOrDefault(seen.topic(), List.of()));
    int place =
        (int)
            sets.stream().filter(each -> FieldsSeen.OLDEST_FIRST.compare(each, seen) <= 0).count();
    if (sets.subList(Math.max(0, place - 1), Math.min(sets.size(), place + 1)).stream()
        .anyMatch(neighbour -> neighbour.fields().names().equals(seen.fields().names()))) {
      return;
    }
    UpdateProperties update = table.updateProperties();
    if (sets.size() >= MAX_IN_TOPIC) {
      FieldsFormat.properties(sets.get(leastNeeded(sets))).keySet().forEach(update::remove);
    }
    FieldsFormat.properties(seen).forEach(update::set);
    update.commit();
  }

  /** Forgets all but each topic's newest set, and with them every notice. */
  public static void clear(Table table) {
    List<FieldsSeen> earlier =
        byTopic(table.properties()).values().stream()
            .flatMap(sets -> sets.subList(0, sets.size() - 1).stream())
            .toList();
    if (!earlier.isEmpty()) {
      UpdateProperties update = table.updateProperties();
      earlier.forEach(seen -> FieldsFormat.properties(seen).keySet().forEach(update::remove));
      update.commit();
    }
  }

  /** Oldest first. */
  static Map<String, List<FieldsSeen>> byTopic(Map<String, String> properties) {
    Map<String, List<FieldsSeen>> topics = new TreeMap<>();
    properties.keySet().stream()
        .flatMap(name -> FieldsFormat.read(name, LongProperty.read(properties, name)).stream())
        .sorted(FieldsSeen.OLDEST_FIRST)
        .forEach(
            seen -> topics.computeIfAbsent(seen.topic(), unused -> new ArrayList<>()).add(seen));
    return topics;
  }

  /** The oldest set without which the same columns have notices, or else the oldest. */
  private static int leastNeeded(List<FieldsSeen> sets) {
    var noticed = FieldChange.between(sets).keySet();
    for (int i = 0; i < sets.size() - 1; i++) {
      List<FieldsSeen> others = new ArrayList<>(sets);
      others.remove(i);
      if (FieldChange.between(others).keySet().equals(noticed)) {
        return i;
      }
    }
    return 0;
  }
}
