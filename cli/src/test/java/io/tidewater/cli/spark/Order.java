package io.tidewater.cli.spark;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import java.time.Instant;
import java.util.Map;

/** One version of a row. */
record Order(String id, long revision, Instant at, String note, boolean isDeleted) {

  static Order ofRow(JsonNode row, String noteColumn) {
    return new Order(
        row.required("id").asText(),
        row.required("revision").asLong(),
        Instant.parse(row.required("at").asText()),
        row.required(noteColumn).asText(),
        false);
  }

  String json() {
    String op = isDeleted ? "delete" : "put";
    return Json.text(
        Map.of("id", id, "revision", revision, "at", at.toString(), "note", note, "op", op));
  }
}
