package io.tidewater.cli.variant;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Variant columns from the topic to the table, in every kind of job and through the commands. */
@Tag("slow")
class VariantTablesTest {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void anyJsonReadsBackThroughUpsertsABackfillCompactionAndErasure() throws IOException {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("VariantTablesTest: -Dseed=" + seed);
    RandomJson values = new RandomJson(new Random(seed));
    Map<String, JsonNode> newest = new TreeMap<>();
    List<String> records = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      ObjectNode record = (ObjectNode) Json.parse(Erasing.event("k" + i % 250, i));
      record.set("body", i == 200 ? Json.parse("{\"who\":\"the-subject\"}") : values.value(4));
      record.putObject("inner").set("v", values.value(1));
      record.putArray("all").add(values.value(1)).add(values.value(1));
      record.putObject("by").set("k", values.value(1));
      newest.put(record.get("id").asText(), record);
      records.add(record.toString());
    }
    try (var pipeline = new TestPipeline(BROKER, directory, 1);
        var erasing = new Erasing(pipeline)) {
      pipeline
          .with(
              "columns",
              "{id: string, revision: long, at: timestamptz, body: variant, inner: 'struct<v: variant>', all: list<variant>, by: 'map<string,variant>'}")
          .withTable("sort-by: id");
      pipeline.send(0, records.subList(0, 300).toArray(String[]::new));
      pipeline.catchUp("--parallelism", 2);
      pipeline.command("audit").exits(0);
      long first = pipeline.table().currentSnapshot().snapshotId();
      pipeline
          .command(
              "backfill",
              "--source-file",
              Files.write(directory.resolve("old.jsonl"), records.subList(300, 400)))
          .exits(0);
      assertHolds(pipeline, newest);

      pipeline.command("maintain", "--once").exits(0);
      assertHolds(pipeline, newest);
      assertThat(pipeline.command("changes", "--from-snapshot", first).exits(0).lines())
          .hasSize(100)
          .map(Json::parse)
          .allMatch(
              change ->
                  RandomJson.isSame(
                      change.at("/after/body"),
                      newest.get(change.at("/key/id").asText()).get("body")));
      assertThat(pipeline.cells("id", "--where", "JSON_VALUE(body, '$.who') = 'the-subject'"))
          .containsExactly("k200");

      assertThat(Remains.in(erasing.home(), "the-subject")).isNotEmpty();
      erasing.erase("id", "k200");
      newest.remove("k200");
      assertThat(Remains.in(erasing.home(), "the-subject")).isEmpty();
      assertHolds(pipeline, newest);
    }
  }

  @Test
  void everyKindOfTableTakesThemAndSoDoesAnotherEnginesTable() {
    try (var many = new ManyTables(BROKER, directory)) {
      String file =
          """
          source: {topics: [NAME], brokers: BROKERS}
          event-time: {column: at, out-of-orderness: 0s}
          columns: {id: string, at: timestamptz, body: variant}
          privacy: {drop: [body.ssn]}
          tables:
            - {job: history, history: {key: [id]}, table: {name: shop.history}}
            - job: rollup
              rollup: {window: {tumbling: 1h}, aggregates: {bodies: count(body)}}
              table: {name: shop.hourly}
            - job: ingest
              columns: {id: string, at: timestamptz}
              unknown-fields: add
              table: {name: shop.theirs}
          """;
      many.write(file);
      ((SupportsNamespaces) many.catalog()).createNamespace(Namespace.of("shop"));
      many.catalog()
          .createTable(
              TableIdentifier.of("shop", "theirs"),
              new Schema(
                  Types.NestedField.optional(1, "id", Types.StringType.get()),
                  Types.NestedField.optional(2, "at", Types.TimestampType.withZone()),
                  Types.NestedField.optional(3, "body", Types.VariantType.get())),
              PartitionSpec.unpartitioned(),
              Map.of("format-version", "3"));
      many.createTopic("NAME", 1);
      many.send(
          "NAME",
          0,
          event("10:01", "{'a':1.50,'b':2,'ssn':1}"),
          event("10:02", "{'b':2.0,'a':1.5}"),
          event("10:03", "['a']"),
          event("10:04", "null"),
          event("11:30", "7"));

      many.tryToCatchUp("--parallelism", 2).exits(0);

      List<String> all = List.of("{'a':1.50,'b':2}", "{'a':1.5,'b':2.0}", "['a']", "null", "7");
      assertThat(bodies(many, "shop.theirs")).containsExactlyInAnyOrderElementsOf(all);
      assertThat(bodies(many, "shop.history"))
          .containsExactlyInAnyOrder("{'a':1.50,'b':2}", "['a']", "null", "7");
      assertThat(many.cells("shop.hourly", "bodies")).containsExactly("3");
      many.command("audit").exits(0);

      many.write(file + "  - {job: ingest, table: {name: shop.copy}}\n");
      many.command(
              "backfill", "--table", "shop.copy", "--source-table", "shop.hourly_events", "--force")
          .exits(0);
      assertThat(bodies(many, "shop.copy")).containsExactlyInAnyOrderElementsOf(all);
    }
  }

  private static String event(String time, String body) {
    return "{'id':'a','at':'2026-03-02T%s:00Z','body':%s}".formatted(time, body);
  }

  private static List<String> bodies(ManyTables many, String table) {
    return many.command("scan", "--table", table).exits(0).lines().stream()
        .map(line -> line.replaceAll(".*\"body\":(.*?),\"(_|valid).*", "$1").replace('"', '\''))
        .toList();
  }

  private static void assertHolds(TestPipeline pipeline, Map<String, JsonNode> expected)
      throws IOException {
    List<String> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(pipeline.table()).build()) {
      for (Record row : rows) {
        String id = (String) row.getField("id");
        ids.add(id);
        JsonNode record = expected.get(id);
        assertSame(json(row.getField("body")), record.get("body"));
        assertSame(json(((Record) row.getField("inner")).get(0)), record.at("/inner/v"));
        assertSame(json(((List<?>) row.getField("all")).get(0)), record.at("/all/0"));
        assertSame(json(((List<?>) row.getField("all")).get(1)), record.at("/all/1"));
        assertSame(json(((Map<?, ?>) row.getField("by")).get("k")), record.at("/by/k"));
      }
    }
    assertThat(ids).containsExactlyInAnyOrderElementsOf(expected.keySet());
    for (JsonNode printed : pipeline.rows()) {
      for (String column : List.of("body", "inner", "all", "by")) {
        assertSame(printed.get(column), expected.get(printed.get("id").asText()).get(column));
      }
    }
  }

  private static void assertSame(JsonNode found, JsonNode sent) {
    assertThat(RandomJson.isSame(found, sent)).as("%s from %s", found, sent).isTrue();
  }

  private static JsonNode json(Object stored) {
    return stored == null ? NODES.nullNode() : tree(((Variant) stored).value());
  }

  private static JsonNode tree(VariantValue value) {
    switch (value.type()) {
      case OBJECT -> {
        ObjectNode object = NODES.objectNode();
        value
            .asObject()
            .fieldNames()
            .forEach(name -> object.set(name, tree(value.asObject().get(name))));
        return object;
      }
      case ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        for (int i = 0; i < value.asArray().numElements(); i++) {
          array.add(tree(value.asArray().get(i)));
        }
        return array;
      }
      case DOUBLE -> {
        return Json.parse(NumberOutput.toString((double) (Double) value.asPrimitive().get(), true));
      }
      default -> {
        return value.asPrimitive().get() == null
            ? NODES.nullNode()
            : Json.parse(Json.text(value.asPrimitive().get()));
      }
    }
  }
}
