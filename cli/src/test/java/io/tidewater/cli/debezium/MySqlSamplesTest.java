package io.tidewater.cli.debezium;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Records of a real connector. The files are not part of the project. */
@Tag("slow")
class MySqlSamplesTest {
  private static final Path SAMPLES =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "debezium");

  /** The columns that the connector writes as numbers and {@code scan} as text. */
  private static final Map<String, String> TIMES =
      Map.of(
          "_date", "2023-03-23",
          "_datetime", "2023-03-23T14:30:05",
          "_datetime3", "2023-03-23T14:30:05.123",
          "_datetime6", "2023-03-23T14:30:05.123456",
          "_datetime_p", "2023-03-24T14:30:00",
          "_datetime_p2", "2023-03-24T14:30:05.120",
          "_time", "10:13:23");

  private static final Comparator<JsonNode> BY_VALUE =
      (one, other) ->
          one.isNumber() && other.isNumber()
              ? one.decimalValue().compareTo(other.decimalValue())
              : one.toString().compareTo(other.toString());

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @BeforeEach
  void needsTheFiles() {
    assumeTrue(Files.isDirectory(SAMPLES), "Set TIDEWATER_DATA to the folder with debezium/.");
  }

  @Test
  void aLogSentTwiceGivesTheSameTable() {
    try (TestPipeline pipeline = mirror("id", BROKER.newName())) {
      pipeline.with("columns", "{id: int, name: string, description: string, weight: double}");
      for (int round = 1; round <= 2; round++) {
        pipeline.catchUp("--input", SAMPLES.resolve("mysql-products.jsonl"), "--partitions", 3);

        Map<Integer, JsonNode> rows = byId(pipeline);
        assertThat(rows).hasSize(10).doesNotContainKey(111);
        assertThat(rows)
            .hasEntrySatisfying(
                106,
                row ->
                    assertThat(row.path("description").asText()).isEqualTo("18oz carpenter hammer"))
            .hasEntrySatisfying(
                110, row -> assertThat(row.path("weight").asDouble()).isEqualTo(0.5));
        assertThat(pipeline.count("accepted")).isEqualTo(16L * round);
      }
    }
  }

  @Test
  void everyTypeArrivesWithItsValue() throws IOException {
    Path file = SAMPLES.resolve("mysql-all-types.jsonl");
    JsonNode sent = Json.parse(Files.readString(file)).at("/payload/after");
    try (TestPipeline pipeline = mirror("_id", BROKER.newName())) {
      pipeline.catchUp("--input", file);

      List<JsonNode> rows = pipeline.rows();
      assertThat(rows).hasSize(1);
      assertThat(sent).hasSize(78);
      for (Map.Entry<String, JsonNode> field : sent.properties()) {
        String time = TIMES.get(field.getKey());
        JsonNode expected = time == null ? field.getValue() : Json.parse(Json.text(time));
        JsonNode stored = rows.get(0).required(field.getKey());
        assertThat(expected.equals(BY_VALUE, stored))
            .as("%s is %s, and should be %s", field.getKey(), stored, expected)
            .isTrue();
      }
      Schema schema = pipeline.table().schema();
      assertThat(List.of("_fixed", "_serial", "_bit", "_date", "_time", "_datetime6", "_timestamp"))
          .map(column -> schema.findType(column).toString())
          .containsExactly(
              "decimal(38, 3)",
              "decimal(38, 0)",
              "binary",
              "date",
              "time",
              "timestamp",
              "timestamptz");
    }
  }

  @Test
  void theTableFollowsTheSchemaWhileTheJobRuns() throws IOException {
    List<String> lines = Files.readAllLines(SAMPLES.resolve("mysql-schema-changes.jsonl"));
    try (TestPipeline pipeline = mirror("id", BROKER.newTopic(1, Map.of()))) {
      try (BackgroundCommand run = pipeline.start()) {
        pipeline.send(0, lines.get(0));
        pipeline.awaitRead(run, 1);
        assertThat(pipeline.table().schema().findField("age")).isNull();

        pipeline.send(0, lines.get(1));
        pipeline.awaitRead(run, 2);
        assertThat(pipeline.table().schema().findType("age")).hasToString("int");

        pipeline.send(0, lines.get(2), lines.get(3), lines.get(4));
        pipeline.awaitRead(run, 5);
      }

      assertThat(pipeline.table().schema().findType("age")).hasToString("long");
      assertThat(pipeline.rows())
          .map(row -> row.get("id") + ":" + row.get("age"))
          .containsExactlyInAnyOrder("101:null", "103:18", "104:24", "105:24");
      // The last change has the age as text, which still fits the column.
      assertThat(pipeline.deadLetters()).isEmpty();
      assertThat(pipeline.cells("id _kafka_offset")).contains("105 4");
    }
  }

  private TestPipeline mirror(String key, String topic) {
    return new TestPipeline(BROKER, directory, topic)
        .withSource("format", "debezium-json")
        .without("columns")
        .without("event-time")
        .with("upsert", "{key: " + key + "}");
  }

  private static Map<Integer, JsonNode> byId(TestPipeline pipeline) {
    return pipeline.rows().stream().collect(toMap(row -> row.path("id").asInt(), row -> row));
  }
}
