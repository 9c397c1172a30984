package io.tidewater.cli.protobuf;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.avro.TestRegistry;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Protobuf from a topic to a table, through the commands. */
@Tag("slow")
@Timeout(120)
class ProtobufRunTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String ORDER = "shop.Events.Order";

  @TempDir Path directory;
  @AutoClose private TestRegistry registry;
  @AutoClose private TestPipeline pipeline;

  @BeforeEach
  void create() throws IOException {
    registry = new TestRegistry();
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("columns")
            .with("event-time", "{column: _kafka_timestamp}")
            .with("upsert", "{key: id, order-by: _kafka_offset}")
            .withSource("format", "protobuf");
  }

  @Test
  void columnsFollowTheNumbersOfARegistrysSchemas() throws IOException {
    pipeline.withSource("schema-registry", registry.option());
    TestProto first = order(1, "int32 amount = 3;");
    send(first.framed(ORDER, "id: 'a' amount: 1 weight {grams: 500}"));
    pipeline.catchUp();

    // Only the table can say that total was amount: neither the file nor the job's state does.
    send(order(2, "int64 total = 3;").framed(ORDER, "id: 'b' total: 5000000000"));
    send(first.framed(ORDER, "id: 'c' amount: 3"));
    send(order(3, "string coupon = 3;").framed(ORDER, "id: 'd' coupon: 'TEN'"));
    pipeline.catchUp("--from-table");

    assertThat(pipeline.cells("id amount")).containsExactly("a 1", "b 5000000000", "c 3");
    assertThat(pipeline.rows())
        .map(row -> row.path("weight").toString())
        .contains("{\"grams\":500}");
    assertThat(columns()).doesNotContain("total", "coupon");
    assertThat(reasons())
        .singleElement()
        .asString()
        .contains("number 3 is used again with another type");
    pipeline.command("audit").exits(0);

    pipeline
        .withSource("protobuf", "{follow: names}")
        .command("replay", "--until-caught-up")
        .exits(0);

    assertThat(pipeline.cells("id amount coupon"))
        .containsExactly("a 1 null", "b 5000000000 null", "c 3 null", "d null TEN");
  }

  @Test
  void aFilesPrivateFieldStaysPrivateUnderANewName() throws IOException {
    pipeline
        .withSource("protobuf", "{file: order.proto, message: Order}")
        .with("privacy", "{drop: [card]}")
        .with("event-time", "{column: at}");
    TestProto first =
        inFile("int32 amount = 2; string card = 3; google.protobuf.Timestamp at = 4;");
    send(first.bare("Order", "id: 'a' amount: 1 card: 'secret-a' at {seconds: 1772444820}"));
    pipeline.catchUp();

    TestProto second =
        inFile("int32 total = 2; string payment = 3; google.protobuf.Timestamp at = 4;");
    byte[] whole =
        second.bare("Order", "id: 'b' total: 2 payment: 'secret-b' at {seconds: 1772444820}");
    send(whole);
    send(Arrays.copyOf(whole, whole.length - 1));
    send(second.bare("Order", "id: 'c' payment: 'secret-c' at {nanos: -1}"));
    send(second.bare("Order", "id: 'readable' payment: 'secret-d' at {seconds: 99999999999}"));
    pipeline.catchUp("--from-table");

    assertThat(pipeline.cells("id amount")).containsExactly("a 1", "b 2");
    assertThat(pipeline.command("scan").out()).doesNotContain("secret-");
    assertThat(columns()).doesNotContain("card", "payment", "total");
    assertThat(reasons()).hasSize(3).noneMatch(reason -> reason.contains("secret-"));
    assertThat(BROKER.text(List.of(deadLetterTopic())))
        .contains("readable")
        .doesNotContain("secret-");

    inFile("string note = 2;");
    assertThat(pipeline.tryToCatchUp())
        .satisfies(
            refused -> {
              assertThat(refused.exitCode()).isNotZero();
              assertThat(refused.err())
                  .contains("order.proto", "number 2 is used again with another type");
            });
  }

  @Test
  void debeziumsColumnsGoByNameWhenTheyAreNumberedAnew() throws IOException {
    pipeline
        .without("event-time")
        .without("upsert")
        .withSource("format", "debezium-protobuf")
        .withSource("schema-registry", registry.option());
    TestChanges first =
        TestChanges.of(
            registry,
            pipeline.name(),
            1,
            "int32 id = 1; int32 count = 2; google.protobuf.StringValue note = 3;");
    TestChanges second =
        TestChanges.of(
            registry, pipeline.name(), 2, "int32 id = 1; google.protobuf.StringValue note = 2;");
    send(first.key(0), first.change("c", 8, "after {count: 0 note {value: 'old'}}"));
    send(first.key(0), first.change("u", 11, "after {count: 0}"));
    send(first.key(0), first.change("u", 9, "after {count: 9}"));
    send(first.key(2), first.change("c", 12, "after {id: 2}"));
    send(first.key(2), first.change("d", 13, "before {id: 2}"));
    send(first.key(2), null);
    send(second.key(3), second.change("c", 14, "after {id: 3 note {value: 'new'}}"));

    pipeline.catchUp();

    assertThat(reasons()).isEmpty();
    assertThat(pipeline.cells("id count note")).containsExactly("0 0 null", "3 null new");
  }

  @Test
  void oneTopicFeedsAPartialUpsertAndAnIngest() throws IOException {
    try (var many = new ManyTables(BROKER, directory)) {
      many.createTopic("NAME", 1);
      many.write(
          """
          source: {topics: [NAME], brokers: BROKERS, format: protobuf, schema-registry: %s}
          event-time: {column: _kafka_timestamp}
          tables:
            - job: upsert
              when: {field: kind, equals: ORDER}
              upsert: {key: id, order-by: revision, partial: true}
              table: {name: shop.orders}
            - job: ingest
              when: {field: kind, equals: CLICK}
              table: {name: web.clicks}
          """
              .formatted(registry.option()));
      // Debezium's messages have such names too, and are whole rows.
      String order = "com.shop.v1.Envelope";
      TestProto events =
          TestProto.of(
                  """
                  package com.shop.v1;
                  enum Kind { ORDER = 0; CLICK = 1; }
                  message Envelope { Kind kind = 1; string id = 2; int32 revision = 3; optional int32 cents = 4; optional string state = 5; int32 tries = 6; }
                  message Click { Kind kind = 1; string page = 3; }
                  """)
              .registered(registry, many.name() + "-value", 1);
      many.send(
          Stream.of(
                  events.framed(order, "id: 'a' revision: 3 state: 'sent'"),
                  events.framed("com.shop.v1.Click", "kind: CLICK page: '/home'"),
                  events.framed(order, "id: 'a' revision: 1 cents: 990 state: 'new' tries: 4"),
                  events.framed(order, "id: 'b' revision: 1 cents: 5 state: 'new'"),
                  events.framed(order, "id: 'b' revision: 2 cents: 0 tries: 1"))
              .map(value -> new ProducerRecord<byte[], byte[]>(many.name(), value))
              .toList());

      many.tryToCatchUp().exits(0);

      assertThat(many.cells("shop.orders", "id cents state tries"))
          .containsExactly("a 990 sent 0", "b 0 new 1");
      assertThat(many.cells("web.clicks", "kind page")).containsExactly("CLICK /home");
      assertThat(many.table("web.clicks").schema().findField("cents")).isNull();
    }
  }

  /** The message is the first in the file's second, and has a field from a referenced file. */
  private TestProto order(int version, String field) {
    return TestProto.of(
            "package shop; message Other {} message Events { message Order { string id = 1; Weight weight = 2; %s } }"
                .formatted(field))
        .importing("weight.proto", "package shop; message Weight { int32 grams = 1; }")
        .registered(registry, pipeline.name() + "-value", version);
  }

  private TestProto inFile(String fields) throws IOException {
    TestProto proto = TestProto.of("message Order { string id = 1; %s }".formatted(fields));
    Files.writeString(directory.resolve("order.proto"), proto.text());
    return proto;
  }

  private void send(byte[] value) {
    send(null, value);
  }

  private void send(byte @Nullable [] key, byte @Nullable [] value) {
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), key, value)));
  }

  private List<String> columns() {
    return pipeline.table().schema().columns().stream().map(Types.NestedField::name).toList();
  }

  private List<String> reasons() {
    return pipeline.deadLetters().stream().map(dead -> dead.required("reason").asText()).toList();
  }

  private String deadLetterTopic() {
    return PipelineFile.read(pipeline.file(), Map.of()).pipeline().deadLetterTopic();
  }
}
