package io.tidewater.cli.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Records that name their schemas in a prefix or a header, from the topic to the table and back.
 */
@Tag("slow")
class FramedRecordsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String AVRO =
      "{'type':'record','name':'Order','fields':[{'name':'id','type':'string'},{'name':'n','type':'long'},{'name':'tax_id','type':'string'}]}";
  private static final String JSON =
      "{'properties':{'id':{'type':'string'},'n':{'type':'integer'},'tax_id':{'type':'string'}}}";
  private static final String ORDER = "{'id':'%s','n':%d,'tax_id':'hunter2'}";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"avro", "json-schema"})
  void aDeadLetterKeepsItsIdThroughRedactionErasureAndReplay(String format) throws Exception {
    try (var registry = new TestRegistry();
        var pipeline = new TestPipeline(BROKER, directory, 1)) {
      TestRegistry.Version avro = registry.register("other", AVRO);
      int json = registry.add("JSON", JSON);
      pipeline
          .withSource("format", format)
          .withSource("schema-registry", registry.option())
          .with("columns", "{id: string, n: {type: long, max: 5}}")
          .with("event-time", "{column: _kafka_timestamp}")
          .with("upsert", "{key: id, order-by: n}")
          // The header's name ends as this does.
          .with("privacy", "{drop: [tax_id, schema_id]}");
      List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
      for (String id : List.of("ann", "header", "prefix", "gone-47")) {
        String order = ORDER.formatted(id, id.equals("ann") ? 1 : 9);
        byte[] value = format.equals("avro") ? avro.write(order) : TestRegistry.framed(json, order);
        records.add(
            id.equals("prefix")
                ? new ProducerRecord<>(pipeline.name(), value)
                : inHeader(pipeline, value));
      }
      pipeline.send(records);
      pipeline.catchUp();

      assertThat(pipeline.cells("id n")).containsExactly("ann 1");
      assertThat(pipeline.deadLetters())
          .hasSize(3)
          .allMatch(letter -> letter.has("value") && !letter.toString().contains("hunter2"));
      pipeline.command("audit").exits(0);

      var erasing = new Erasing(pipeline);
      erasing.erase("id", "gone-47");
      assertThat(pipeline.deadLetters().toString()).doesNotContain("gone-47");
      pipeline.with("columns", "{id: string, n: long}");
      erasing.catchUp("replay");
      assertThat(pipeline.cells("id n")).containsExactly("ann 1", "header 9", "prefix 9");
    }
  }

  @Test
  void manyTablesTakeTheirColumnsFromSchemasInHeaders() throws Exception {
    try (var registry = new TestRegistry();
        var pipeline = new TestPipeline(BROKER, directory, 1)) {
      int order =
          registry.add(
              "JSON",
              "{'properties':{'kind':{'const':'order'},'due':{'type':'string','format':'date'}}}");
      int visit =
          registry.add(
              "JSON", "{'properties':{'kind':{'const':'visit'},'pages':{'type':'integer'}}}");
      pipeline
          .appending()
          .without("columns")
          .without("table")
          .withSource("format", "json-schema")
          .withSource("schema-registry", registry.option())
          .with("event-time", "{column: _kafka_timestamp}")
          .with(
              "tables",
              "[{when: {field: kind, equals: order}, table: {name: shop.orders}}, {when: {field: kind, equals: visit}, table: {name: shop.visits}}]");
      pipeline.send(
          List.of(
              inHeader(pipeline, TestRegistry.framed(visit, "{'kind':'visit','pages':2}")),
              inHeader(pipeline, TestRegistry.framed(order, "{'kind':'order','due':'2026-03-02'}")),
              inHeader(
                  pipeline,
                  TestRegistry.framed(order, "{'kind':'order','due':'2026-03-03','gift':true}"))));
      pipeline.catchUp();

      assertThat(pipeline.cells("pages", "--table", "shop.visits")).containsExactly("2");
      assertThat(pipeline.cells("due gift", "--table", "shop.orders"))
          .containsExactly("2026-03-02 null", "2026-03-03 true");
      assertThat(pipeline.table().schema().findType("due")).hasToString("date");
      assertThat(pipeline.table().schema().findField("pages")).isNull();
    }
  }

  @Test
  void aBackfillTakesPlainRowsAndRecordsOfTheTopic() throws Exception {
    try (var pipeline =
        new TestPipeline(BROKER, directory, 1).withSource("format", "json-schema")) {
      String row = "{'id':'%s','revision':1,'at':1700000000}";
      Path file =
          Files.write(
              directory.resolve("old.jsonl"),
              List.of(
                  JsonSchemaSamplesTest.line(null, TestRegistry.framed(1, row.formatted("a"))),
                  JsonSchemaSamplesTest.line(
                      null, row.formatted("b").replace('\'', '"').getBytes(UTF_8))));

      pipeline.command("backfill", "--source-file", file, "--envelope").exits(0);

      assertThat(pipeline.cells("id")).containsExactly("a", "b");
      assertThat(pipeline.command("produce", file).exits(2).err()).contains("--envelope");
    }
  }

  private static ProducerRecord<byte[], byte[]> inHeader(TestPipeline pipeline, byte[] framed) {
    var record =
        new ProducerRecord<byte[], byte[]>(
            pipeline.name(), Arrays.copyOfRange(framed, 5, framed.length));
    record.headers().add("__value_schema_id", Arrays.copyOf(framed, 5));
    return record;
  }
}
