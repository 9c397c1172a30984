package io.tidewater.cli.topic;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The database's table that one of Debezium's changes is of, as its {@code source} says.
 *
 * @param server the connector's topic prefix
 * @param namespaces the database, the schema or both, as far as the topic's name has them
 */
public record ChangeOrigin(String server, List<String> namespaces, String table) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Empty unless the record is such a change, in JSON. */
  public static Optional<ChangeOrigin> of(InputRecord message) {
    byte[] value = message.value();
    JsonNode record;
    try {
      record = value == null ? MissingNode.getInstance() : JSON.readTree(value);
    } catch (IOException notJson) {
      return Optional.empty();
    }
    JsonNode change =
        record.has("schema") && record.has("payload") ? record.path("payload") : record;
    JsonNode source = change.path("source");
    String table =
        source
            .path(source.path("connector").asText("").equals("mongodb") ? "collection" : "table")
            .asText("");
    if (!change.has("op")
        || table.isEmpty()
        || !(change.has("after")
            || change.has("before")
            || change.path("op").asText("").equals("t"))) {
      return Optional.empty();
    }
    String database = source.path("db").asText("");
    String schema = source.path("schema").asText("");
    List<String> namespaces =
        source.path("connector").asText("").equals("sqlserver")
            ? List.of(database, schema)
            : List.of(schema.isEmpty() ? database : schema);
    return Optional.of(new ChangeOrigin(source.path("name").asText(""), namespaces, table));
  }

  /** The topic that Debezium gives the table by default. */
  public String topic() {
    return Stream.of(List.of(server), namespaces, List.of(table))
        .flatMap(List::stream)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("."))
        .replaceAll("[^\\w.-]", "_");
  }
}
