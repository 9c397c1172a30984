package io.tidewater.cli.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.avro.TestRegistry;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code init} proposes for Protobuf, and the rows that {@code check --sample} then shows. */
class ProtobufSamplesTest {
  private static final TestProto SHOP =
      TestProto.of(
          "package shop; message User { string name = 1; } message Order { string id = 1; optional int64 cents = 2; repeated string tags = 3; }");

  @TempDir Path directory;
  @AutoClose private TestRegistry registry;
  private final List<String> sample = new ArrayList<>();

  @BeforeEach
  void create() throws IOException {
    registry = new TestRegistry();
  }

  @Test
  void bareRecordsNeedTheirFile() throws IOException {
    add(null, null, SHOP.bare("shop.Order", "id: 'o-1' cents: 4990"));
    add(null, null, SHOP.bare("shop.Order", "id: 'o-2' tags: 'gift'"));
    Files.writeString(directory.resolve("order.proto"), SHOP.text());

    assertThat(init().err()).contains("PROTO_FILE", "PROTO_MESSAGE");
    assertThat(check(Map.of()).err()).contains("PROTO_FILE");
    assertThat(
            check(Map.of("PROTO_FILE", "order.proto", "PROTO_MESSAGE", "shop.Order"))
                .exits(0)
                .out())
        .containsSubsequence(
            "\"id\":\"o-1\",\"cents\":4990,\"tags\":[]",
            "\"id\":\"o-2\",\"cents\":null,\"tags\":[\"gift\"]");
  }

  @Test
  void bareRecordsAsLinesAreRefusedWithoutAWordOfSchemaIds() throws IOException {
    Files.writeString(directory.resolve("order.proto"), SHOP.text());
    Path pipeline =
        Files.writeString(
            directory.resolve("p.yaml"),
            "{name: t, job: ingest, source: {topics: [t], format: protobuf, protobuf: {file: order.proto, message: Order}}, event-time: {column: _kafka_timestamp}, table: {name: d.t}}");
    Path records =
        Files.write(directory.resolve("order.bin"), SHOP.bare("shop.Order", "id: 'o-1'"));
    var cli = new Cli(directory.resolve("home"));

    assertThat(
            List.of(
                cli.run("check", pipeline, "--sample", records),
                cli.run("produce", pipeline, records)))
        .allSatisfy(
            outcome ->
                assertThat(outcome.exits(2).err())
                    .contains("reads Protobuf, which a line of text cannot hold. Use --envelope")
                    .doesNotContain("schema"));
  }

  @Test
  void framedRecordsNeedTheRegistryAndEachTopicGetsATable() throws IOException {
    TestProto shop = SHOP.registered(registry, "shop", 1);
    add("shop.orders", null, shop.framed("shop.Order", "id: 'o-1' cents: 4990"));
    add("shop.users", null, shop.framed("shop.User", "name: 'Ann'"));

    assertThat(init().err()).contains("SCHEMA_REGISTRY_URL");
    assertThat(checkWithRegistry().exits(0).out())
        .containsSubsequence(
            "default.orders", "\"cents\":4990", "default.users", "\"name\":\"Ann\"");
  }

  @ParameterizedTest
  @CsvSource({"true, upsert, delete", "false, ingest, row"})
  void changesAreAnUpsertIfTheyHaveKeys(boolean hasKeys, String job, String deleteResult)
      throws IOException {
    TestChanges changes = TestChanges.of(registry, "orders", 1, "int32 id = 1; string note = 2;");
    byte[] key = hasKeys ? changes.key(7) : null;
    add(null, key, changes.change("c", 8, "after {id: 7 note: 'new'}"));
    add(null, key, changes.change("d", 9, "before {id: 7}"));

    assertThat(init().out()).contains("job: " + job, "format: debezium-protobuf");
    assertThat(checkWithRegistry().exits(0).lines())
        .map(line -> Json.parse(line).path("result").asText())
        .containsExactly("row", deleteResult);
  }

  @Test
  void aFewBinaryValuesDoNotMakeJsonProtobuf() throws IOException {
    add(null, null, SHOP.bare("shop.Order", "id: 'o-1'"));
    add(null, null, "{\"id\":\"o-2\"}".getBytes(UTF_8));

    assertThat(init().out()).contains("id: string").doesNotContain("protobuf");
  }

  private void add(@Nullable String topic, byte @Nullable [] key, byte[] value) {
    Map<String, String> line =
        new HashMap<>(Map.of("value_base64", Base64.getEncoder().encodeToString(value)));
    if (key != null) {
      line.put("key_base64", Base64.getEncoder().encodeToString(key));
    }
    if (topic != null) {
      line.put("topic", topic);
    }
    sample.add(Json.text(line));
  }

  private Outcome init() throws IOException {
    Outcome outcome =
        new Cli(directory.resolve("home"))
            .run("init", Files.write(directory.resolve("orders.jsonl"), sample), "--envelope")
            .exits(0);
    Files.writeString(directory.resolve("p.yaml"), outcome.out());
    return outcome;
  }

  private Outcome checkWithRegistry() {
    return check(
        Map.of("SCHEMA_REGISTRY_URL", Json.parse(registry.option()).required("url").asText()));
  }

  private Outcome check(Map<String, String> environment) {
    return new Cli(directory.resolve("home"), environment)
        .run(
            "check",
            directory.resolve("p.yaml"),
            "--envelope",
            "--sample",
            directory.resolve("orders.jsonl"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      shop.Order       | {}                | row  | "total":5
      com.a.shop.Value | {follow: numbers} | row  | "total":5
      com.a.shop.Value | {follow: names}   | row  | "amount":5
      com.a.shop.Value | {}                | dead | to numbers if it is your own
      """)
  void anOlderVersionFillsTheColumnThatANewerOneNamedUnlessItMayBeConnects(
      String message, String options, String result, String shown) throws IOException {
    TestProto older = version(message, 1, "int32 amount = 2;");
    add(null, null, version(message, 2, "int32 total = 2;").framed(message, "id: 'a' total: 4"));
    add(null, null, older.framed(message, "id: 'b' amount: 5"));

    assertThat(checkUpsert(options, false))
        .satisfiesExactly(
            first -> assertThat(first).contains("\"total\":4"),
            second -> assertThat(second).contains("\"result\":\"" + result + "\"", shown));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {follow: numbers}                               | "absent":["note"]
      {file: value.proto, message: com.a.shop.Value}  | "absent":["note"]
      {follow: names}                                 | "note":null
      {}                                              | may clear its column or leave it alone
      """)
  void aPartialUpdateThatIsNamedLikeConnectsRowMustSayWhoseItIs(String options, String shown)
      throws IOException {
    String message = "com.a.shop.Value";
    TestProto value = version(message, 1, "optional string note = 2;");
    Files.writeString(directory.resolve("value.proto"), value.text());
    add(
        null,
        null,
        options.contains("file")
            ? value.bare(message, "id: 'a'")
            : value.framed(message, "id: 'a'"));

    assertThat(checkUpsert(options, true)).singleElement().asString().contains(shown);
  }

  private TestProto version(String message, int version, String field) {
    int dot = message.lastIndexOf('.');
    return TestProto.of(
            "package %s; message %s { string id = 1; %s }"
                .formatted(message.substring(0, dot), message.substring(dot + 1), field))
        .registered(registry, "orders-value", version);
  }

  private List<String> checkUpsert(String protobuf, boolean isPartial) throws IOException {
    Files.write(directory.resolve("orders.jsonl"), sample);
    Files.writeString(
        directory.resolve("p.yaml"),
        """
        name: orders
        job: upsert
        source: {topics: [orders], format: protobuf, protobuf: %s%s}
        event-time: {column: _kafka_timestamp}
        upsert: {key: [id], partial: %s}
        table: {name: shop.orders}
        """
            .formatted(
                protobuf,
                protobuf.contains("file") ? "" : ", schema-registry: " + registry.option(),
                isPartial));
    return check(Map.of()).lines();
  }
}
