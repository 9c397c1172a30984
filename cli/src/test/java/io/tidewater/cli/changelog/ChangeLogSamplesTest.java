package io.tidewater.cli.changelog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a sample by {@code init} and {@code run} to the table that its events describe. */
@Tag("slow")
class ChangeLogSamplesTest {
  /** Records of the real tools. The files are not part of the project. */
  private static final Path SAMPLES =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"), "change-logs");

  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "canal-data.txt, canal-json, id",
    "maxwell-data.txt, maxwell-json, id",
    "ogg-data.txt, ogg-json, id",
    "mongodb-customers.txt, debezium-json, _id"
  })
  void aRealToolsRecords(String name, String format, String key) throws IOException {
    Path file = SAMPLES.resolve(name);
    assumeTrue(Files.exists(file), "Set TIDEWATER_DATA to the folder with change-logs/.");
    Map<String, JsonNode> expected = new TreeMap<>();
    Files.readAllLines(file).forEach(line -> apply(Json.parse(line), key, expected));

    List<JsonNode> rows = initAndRun(file, format);

    assertThat(rows).hasSameSizeAs(expected.values());
    for (JsonNode row : rows) {
      for (Map.Entry<String, JsonNode> field :
          expected.get(row.required(key).asText()).properties()) {
        JsonNode stored = row.required(field.getKey());
        if (stored.isNumber()) {
          assertThat(stored.decimalValue())
              .as(row.toString())
              .isEqualByComparingTo(textOf(field.getValue()));
        } else {
          assertThat(stored.asText()).as(row.toString()).isEqualTo(textOf(field.getValue()));
        }
      }
    }
  }

  @Test
  void goldenGatesDeleteWithoutAPositionOrAKey() throws IOException {
    Path file =
        write(
            "{'op_type':'I','op_ts':'2026-03-02 10:00:00.000000','after':{'id':1,'name':'pen'}}",
            "{'op_type':'D','op_ts':'2026-03-02 10:01:00.000000','before':{'id':1,'name':'pen'},'after':null}");

    assertThat(initAndRun(file, "ogg-json")).isEmpty();
  }

  @Test
  void mongoDbsDeleteByItsKafkaKey() throws IOException {
    Path file =
        write(
            document("c", 1, 1, "pen"),
            document("c", 2, 2, "ink"),
            document("u", 3, 1, "pencil"),
            document("d", 4, 2, null));

    assertThat(initAndRun(file, "debezium-json", "--envelope"))
        .map(row -> row.path("name").asText())
        .containsExactly("pencil");
  }

  @Test
  void mongoDbsDeleteWithoutItsKeyIsADeadLetter() throws IOException {
    Path file =
        write(
            Stream.of(
                    document("c", 1, 1, "pen"),
                    document("c", 2, 2, "ink"),
                    document("u", 3, 1, "pencil"),
                    document("d", 4, 2, null))
                .map(line -> Json.parse(line).get("value").asText())
                .toArray(String[]::new));
    Cli cli = new Cli(directory.resolve("home"));
    Path pipeline = propose(cli, file, "debezium-json");

    cli.run("run", pipeline, "--input", file, "--no-maintain").exits(0);

    assertThat(cli.run("scan", pipeline).exits(0).lines())
        .map(row -> Json.parse(row).path("name").asText())
        .containsExactlyInAnyOrder("pencil", "ink");
    assertThat(cli.run("peek", pipeline, "dead").exits(0).lines())
        .singleElement()
        .asString()
        .contains("only in the Kafka key", "--envelope");
  }

  @Test
  void goldenGatesUpdateKeepsWhatItLeavesOutEvenOfAFieldThatTheSampleLacked() throws IOException {
    String record =
        "{'table':'SHOP.ITEMS','op_type':'%s','op_ts':'2026-03-02 10:00:0%d.000000','pos':'%<020d','primary_keys':['ID'],'after':{%s}}";
    Cli cli = new Cli(directory.resolve("home"));
    Path pipeline =
        propose(cli, write(record.formatted("I", 1, "'ID':1,'NAME':'pen','N':1")), "ogg-json");
    Path file =
        write(
            record.formatted("I", 1, "'ID':1,'NAME':'pen','N':1,'COLOUR':'red'"),
            record.formatted("U", 2, "'ID':1,'N':2"),
            record.formatted("U", 3, "'ID':1,'NAME':null"),
            record.formatted("U", 4, "'ID':1,'N':3"));

    cli.run("run", pipeline, "--input", file, "--no-maintain").exits(0);

    assertThat(cli.run("scan", pipeline).exits(0).out())
        .containsIgnoringCase("\"name\":null,\"n\":3")
        .containsIgnoringCase("\"colour\":\"red\"");
    cli.run("audit", pipeline).exits(0);
  }

  @Test
  void twoTablesOfDmsInOneTopic() throws IOException {
    String record =
        "{%s,'metadata':{'timestamp':'2026-03-02T10:00:0%d.000001Z','record-type':'%s','operation':'%s','schema-name':'shop','table-name':'%s'}}";
    Path file =
        write(
            record.formatted(
                "'control':{'table-def':{'primary-key':['code']}}",
                0,
                "control",
                "create-table",
                "items"),
            record.formatted("'data':{'id':1,'code':'a','name':'pen'}", 1, "data", "load", "items"),
            record.formatted("'data':{'id':1,'mail':'ann'}", 2, "data", "load", "users"),
            record.formatted(
                "'data':{'id':1,'code':'b'},'before-image':{'code':'a'}",
                3,
                "data",
                "update",
                "items"),
            record.formatted("'data':{'id':1}", 4, "data", "delete", "users"));
    Cli cli = new Cli(directory.resolve("home"));
    Path pipeline = propose(cli, file, "dms-json");
    cli.run("run", pipeline, "--input", file, "--no-maintain").exits(0);
    String namespace = file.getFileName().toString().replace(".jsonl", "").replace('-', '_');

    assertThat(cli.run("scan", pipeline, "--table", namespace + ".items").exits(0).lines())
        .map(Json::parse)
        .map(row -> row.path("code").asText() + " " + row.path("name"))
        .containsExactly("b null");
    assertThat(cli.run("scan", pipeline, "--table", namespace + ".users").exits(0).lines())
        .isEmpty();
  }

  /** The oracle. */
  private static void apply(JsonNode event, String key, Map<String, JsonNode> table) {
    JsonNode rows =
        event.has("payload")
            ? Json.parse(event.at("/payload/after").asText())
            : Stream.of("data", "after", "before")
                .filter(event::hasNonNull)
                .map(event::get)
                .findFirst()
                .orElseThrow();
    boolean deletes =
        event.path("type").asText().equalsIgnoreCase("delete")
            || event.path("op_type").asText().equals("D");
    for (JsonNode row : rows.isArray() ? rows : List.of(rows)) {
      table.compute(textOf(row.get(key)), (id, old) -> deletes ? null : row);
    }
  }

  private static String textOf(JsonNode value) {
    return value.has("$numberLong") ? value.get("$numberLong").asText() : value.asText();
  }

  /** A change with its Kafka key, as {@code --envelope} takes it. */
  private static String document(String op, int ord, int id, @Nullable String name) {
    Map<String, String> oid = Map.of("$oid", "65000000000000000000000" + id);
    String change =
        "{'before':null,'after':%s,'source':{'connector':'mongodb','name':'srv','ts_ms':1772445601000,'db':'shop','collection':'items','ord':%d},'op':'%s'}"
            .formatted(
                name == null ? null : Json.text(Json.text(Map.of("_id", oid, "name", name))),
                ord,
                op);
    return Json.text(
        Map.of("key", Json.text(Map.of("id", Json.text(oid))), "value", change.replace('\'', '"')));
  }

  private Path write(String... lines) throws IOException {
    return Files.writeString(
        directory.resolve(BROKER.newName() + ".jsonl"),
        String.join("\n", lines).replace('\'', '"'));
  }

  private List<JsonNode> initAndRun(Path file, String format, String... options)
      throws IOException {
    Cli cli = new Cli(directory.resolve("home"));
    Path pipeline = propose(cli, file, format, options);
    cli.run(with(options, "check", pipeline, "--sample", file)).exits(0);
    cli.run(with(options, "run", pipeline, "--input", file, "--no-maintain")).exits(0);
    return cli.run("scan", pipeline).exits(0).lines().stream().map(Json::parse).toList();
  }

  @Test
  void aHistoryKeepsANullThatGoldenGatesUpdateLeavesOut() {
    String record =
        "{'table':'S.T','op_type':'%s','op_ts':'2026-03-02 10:00:0%d.000000','pos':'%<020d','after':{'id':1,%s}}"
            .replace('\'', '"');
    try (TestPipeline items =
        new TestPipeline(BROKER, directory, 1)
            .withSource("format", "ogg-json")
            .with("columns", "{id: int, n: int, m: int}")
            .without("event-time")
            .without("upsert")
            .with("job", "history")
            .with("history", "{key: id}")) {
      items.send(
          0,
          record.formatted("I", 1, "\"n\":1,\"m\":7"),
          record.formatted("U", 2, "\"n\":2"),
          record.formatted("U", 3, "\"m\":null"),
          record.formatted("U", 4, "\"n\":3"));
      items.catchUp();

      assertThat(items.cells("n m")).containsExactlyInAnyOrder("1 7", "2 7", "2 null", "3 null");
      items.command("audit").exits(0);
    }
  }

  private Path propose(Cli cli, Path file, String format, String... options) throws IOException {
    String proposed = cli.run(with(options, "init", file)).exits(0).out();

    assertThat(proposed).contains("format: " + format, "job: upsert").doesNotContain("job: ingest");
    return Files.writeString(
        directory.resolve("pipeline.yaml"),
        proposed.replace("${KAFKA_BROKERS:-}", BROKER.address()));
  }

  private static Object[] with(String[] options, Object... arguments) {
    return Stream.concat(Stream.of(arguments), Stream.of(options)).toArray();
  }
}
