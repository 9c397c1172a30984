package io.tidewater.cli.avro;

import static io.tidewater.cli.avro.TestRegistry.framed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code init} and {@code check} make of JSON that has a schema. Single quotes stand for
 * double.
 */
class JsonSchemaSamplesTest {
  private static final String ROW =
      "{'oneOf':[{'type':'null'},{'type':'object','title':'s.d.t.Value','properties':{'id':{'type':'integer','connect.type':'int32'},'price':{'type':'string','connect.type':'bytes','title':'org.apache.kafka.connect.data.Decimal','connect.parameters':{'scale':'2'}}}}]}";
  private static final String WRAPPED =
      "{'schema':{'type':'struct','fields':[{'field':'type','type':'string'},{'field':'%s','type':'int32','name':'org.apache.kafka.connect.data.Date'},{'field':'%s','type':'int32'}]},'payload':{'type':'%s','%1$s':1,'%2$s':2}}";

  @TempDir Path directory;

  @Test
  void initKnowsTheFrameOfValuesAndOfKeys() throws IOException {
    byte[] key = framed(2, "{'id':'a'}");
    Path sample =
        sample(
            line(key, framed(1, "{'id':'a','n':1}")),
            line(key, framed(1, "{'id':'a','n':2}")),
            line(key, null));

    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(yaml).contains("  format: json-schema", "key-format: json-schema", "job: upsert");
    assertThat(check(yaml, sample).exits(0).lines())
        .last()
        .asString()
        .contains("delete", "\"id\":\"a\"");
    assertThat(
            check(yaml.replace("key-format: json-schema", "key-format: string"), sample)
                .exits(1)
                .out())
        .contains("looks like a key with a schema");
  }

  @Test
  void changesGiveTheirColumnsAndTheirKey() throws IOException {
    try (var registry = new TestRegistry()) {
      int envelope =
          registry.add(
              "JSON",
              "{'properties':{'before':%s,'after':%1$s,'op':{'type':'string'},'source':{'properties':{'ts_ms':{'type':'integer'}}}}}"
                  .formatted(ROW));
      byte[] key =
          framed(
              registry.add(
                  "JSON", "{'properties':{'id':{'type':'integer','connect.type':'int32'}}}"),
              "{'id':7}");
      Path sample =
          sample(
              line(
                  key,
                  framed(
                      envelope,
                      "{'op':'c','source':{'ts_ms':1,'table':'t'},'after':{'id':7,'price':'BOI='}}")),
              line(
                  key,
                  framed(envelope, "{'op':'d','source':{'ts_ms':2,'table':'t'},'before':null}")));
      String yaml =
          "{name: t, job: upsert, source: {topics: [t], format: debezium-json-schema%s}, table: {name: d.t}}";

      assertThat(
              check(yaml.formatted(", schema-registry: " + registry.option()), sample)
                  .exits(0)
                  .out())
          .containsSubsequence("\"price\":", "12.50", "delete", "\"key\":{\"id\":7}");
      assertThat(check(yaml.formatted(""), sample).exits(2).err())
          .contains("needs a registry unless");
      String proposed = cli().run("init", sample, "--envelope").exits(0).out();
      assertThat(proposed).contains("format: debezium-json-schema").doesNotContain("key-format");
      check(proposed, sample).exits(0);
    }
  }

  @Test
  void aDroppedFieldDoesNotStayInAnObjectOfNoShape() throws IOException {
    try (var registry = new TestRegistry()) {
      int id =
          registry.add("JSON", "{'properties':{'id':{'type':'integer'},'meta':{'type':'object'}}}");
      String yaml =
          "{name: t, job: ingest, source: {topics: [t], format: json-schema, schema-registry: %s}, event-time: {column: _kafka_timestamp}, privacy: {drop: [meta.email, more.email]}, table: {name: d.t}}";
      Path sample =
          sample(
              line(
                  null,
                  framed(id, "{'id':1,'meta':{'email':'hunter2'},'more':{'email':'hunter2'}}")));

      assertThat(check(yaml.formatted(registry.option()), sample).exits(2).err())
          .contains("'meta' would read in clear", "'more' would read in clear")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void initSplitsConnectsRowsByAFieldOfThePayload() throws IOException {
    String order = line(null, text(WRAPPED.formatted("due", "items", "order")));
    String visit = line(null, text(WRAPPED.formatted("day", "pages", "visit")));
    Path sample = sample(order, visit, order, visit);

    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(yaml)
        .contains("when: {field: type, equals: order}", "format: connect-json", "due: date");
    assertThat(check(yaml, sample).exits(0).out())
        .contains("\"due\":\"1970-01-02\"", "\"pages\":2");
  }

  @Test
  void connectsNullPayloadIsATombstone() throws IOException {
    byte[] key = text("{'schema':{'type':'string'},'payload':'order'}");
    Path sample =
        sample(
            line(key, text(WRAPPED.formatted("due", "items", "order"))),
            line(key, text("{'schema':null,'payload':null}")));
    String yaml =
        "{name: t, job: upsert, source: {topics: [t], format: connect-json}, event-time: {column: _kafka_timestamp}, upsert: {key: type, order-by: _kafka_offset}, table: {name: d.t}}";

    assertThat(check(yaml, sample).exits(0).out())
        .containsSubsequence("1970-01-02", "delete", "\"key\":{\"type\":\"order\"}");
  }

  private Outcome check(String yaml, Path sample) throws IOException {
    return cli()
        .run(
            "check",
            Files.writeString(directory.resolve("p.yaml"), yaml),
            "--envelope",
            "--sample",
            sample);
  }

  private Path sample(String... lines) throws IOException {
    return Files.write(directory.resolve("orders.jsonl"), List.of(lines));
  }

  private Cli cli() {
    return new Cli(directory.resolve("home"));
  }

  private static byte[] text(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  static String line(byte[] key, byte[] value) {
    Map<String, String> line = new HashMap<>();
    if (key != null) {
      line.put("key_base64", Base64.getEncoder().encodeToString(key));
    }
    line.put(
        value == null ? "value" : "value_base64",
        value == null ? null : Base64.getEncoder().encodeToString(value));
    return Json.text(line);
  }
}
