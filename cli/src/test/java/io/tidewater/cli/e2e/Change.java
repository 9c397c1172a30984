package io.tidewater.cli.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One version of an order. Changes of one order with the same revision must be equal. */
record Change(String id, long revision, Instant at, String op) {
  private static final Instant FIRST_DAY = Instant.parse("2020-01-01T12:00:00Z");

  static Change put(String id, long revision) {
    return new Change(id, revision, FIRST_DAY, "put");
  }

  static Change delete(String id, long revision) {
    return new Change(id, revision, FIRST_DAY, "delete");
  }

  static Change ofRow(JsonNode row) {
    return new Change(
        row.required("id").asText(),
        row.required("revision").asLong(),
        Instant.parse(row.required("at").asText()),
        "put");
  }

  /** The oracle: what an upsert of these changes must hold. */
  static List<Change> newest(Collection<Change> changes) {
    Map<String, Change> newest = new HashMap<>();
    for (Change change : changes) {
      newest.merge(change.id, change, (one, other) -> one.revision > other.revision ? one : other);
    }
    return newest.values().stream().filter(change -> change.op.equals("put")).toList();
  }

  Change onDay(int day) {
    return new Change(id, revision, FIRST_DAY.plus(Duration.ofDays(day)), op);
  }

  String json() {
    return Json.text(Map.of("id", id, "revision", revision, "at", at.toString(), "op", op));
  }
}
