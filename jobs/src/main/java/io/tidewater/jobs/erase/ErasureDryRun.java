package io.tidewater.jobs.erase;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.sinks.upkeep.Erasure;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an erasure would remove from a pipeline's tables now. It holds the subjects only as keyed
 * hashes.
 *
 * @param hashes one for each value, and then again for each other form that a table may hold it in
 * @param values how many were given
 * @param views those that would be purged
 */
public record ErasureDryRun(
    String pipeline,
    String column,
    List<String> hashes,
    int values,
    Map<String, Erasure.Preview> tables,
    List<String> passedOver,
    List<String> views,
    SideTopicErasure.Outcome sides) {

  /** One line. Fields may be added, but never renamed or removed. */
  public String toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("dry_run", true).put("pipeline", pipeline);
    tables.keySet().forEach(json.putArray("tables")::add);
    passedOver.forEach(json.putArray("tables_without_column")::add);
    views.forEach(json.putArray("views")::add);
    json.put("column", column);
    hashes.subList(0, values).forEach(json.putArray("hashes")::add);
    json.putObject("would_remove")
        .put("rows", sum(Erasure.Preview::rows))
        .put("mentions", sum(Erasure.Preview::mentions))
        .put("files_rewritten", sum(Erasure.Preview::files))
        .put("snapshots_expired", sum(Erasure.Preview::snapshots))
        .put("side_records", sides.records());
    sides.traces().forEach(json.putArray("not_searched")::add);
    unmatched().forEach(json.putArray("unmatched")::add);
    tables.values().stream()
        .flatMap(table -> table.heldBy().stream())
        .distinct()
        .forEach(json.putArray("held_by")::add);
    return json.toString();
  }

  /** The places of the values that no table has, from 1. */
  private List<Integer> unmatched() {
    Set<String> found =
        tables.values().stream()
            .flatMap(table -> table.found().stream())
            .collect(Collectors.toSet());
    return IntStream.range(0, values)
        .filter(
            value ->
                IntStream.iterate(value, i -> i < hashes.size(), i -> i + values)
                    .noneMatch(i -> found.contains(hashes.get(i))))
        .mapToObj(value -> value + 1)
        .toList();
  }

  private long sum(ToLongFunction<Erasure.Preview> count) {
    return tables.values().stream().mapToLong(count).sum();
  }
}
