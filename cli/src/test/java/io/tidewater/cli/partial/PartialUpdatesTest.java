package io.tidewater.cli.partial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.audit.Tampering;
import io.tidewater.cli.erase.Erasing;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An orders table that three topics feed, each with fields of its own. */
@Tag("slow")
class PartialUpdatesTest {
  private static final String COLUMNS =
      "{id: string, revision: long, at: timestamptz, amount: %s, email: string, status: string, carrier: {type: string, from: parcel.carrier}}";
  private static final String CELLS = "id revision amount status carrier";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;
  private String orders;
  private String payments;
  private String shipments;

  @BeforeEach
  void createPipeline() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    orders = pipeline.name();
    payments = BROKER.newTopic(1, Map.of());
    shipments = BROKER.newTopic(1, Map.of());
    pipeline
        .withSource("topics", "[%s, %s, %s]".formatted(orders, payments, shipments))
        .with("columns", COLUMNS.formatted("int"));
  }

  @Test
  void eachColumnHasItsNewestValueAfterRepairReplayAndBackfill() throws IOException {
    upsert(", partial: true").with("late", "{policy: hold}");
    send(
        orders,
        event("a", 1, "12:00", "'amount':10"),
        event("b", 1, "12:00", "'amount':3000000000"),
        event("d", 1, "12:00", "'amount':40,'shop':'x'"));
    send(
        payments,
        event("a", 4, "12:00", "'status':'paid'"),
        event("b", 2, "12:00", "'status':'paid'"),
        event("d", 3, "12:00", "'status':'again'"));
    send(
        shipments,
        event("a", 2, "12:00", "'parcel':{'carrier':'dhl'}"),
        event("c", 2, "12:00", "'parcel':{'carrier':'ups'}"));
    pipeline.catchUp("--parallelism", 2);
    long first = pipeline.table().currentSnapshot().snapshotId();
    send(shipments, event("a", 3, "09:00", "'parcel':null,'status':'older'"));
    send(orders, event("d", 2, "09:00", "'op':'delete'"));
    pipeline.catchUp();
    assertThat(pipeline.cells(CELLS))
        .containsExactly(
            "a 4 10 paid dhl", "b 2 null paid null", "c 2 null null ups", "d 3 40 again null");
    assertThat(pipeline.rows()).noneMatch(row -> row.has("_versions"));
    assertAudit();

    pipeline.command("repair", "--until-caught-up").exits(0);
    assertThat(pipeline.command("changes", "--from-snapshot", first).exits(0).lines())
        .hasSize(2)
        .allMatch(line -> line.contains("update"))
        .noneMatch(line -> line.contains("_versions"));
    pipeline
        .with("columns", COLUMNS.formatted("long"))
        .command("replay", "--until-caught-up")
        .exits(0);
    assertAudit();
    Path old =
        Files.writeString(
            directory.resolve("old.jsonl"),
            event("c", 1, "08:00", "'amount':30,'parcel':{'carrier':'old'}"));
    pipeline.command("backfill", "--source-file", old).exits(0);
    pipeline.command("maintain", "--once").exits(0);

    assertThat(pipeline.cells(CELLS))
        .containsExactly(
            "a 4 10 paid null",
            "b 2 3000000000 paid null",
            "c 2 30 null ups",
            "d 3 null again null");
    assertAudit();
    Tampering.edit(
        pipeline.table(),
        rows -> {
          Tampering.find(rows, "id", "a").setField("carrier", "dhl");
          Tampering.find(rows, "id", "b").setField("amount", null);
          Tampering.find(rows, "id", "d").setField("_extra", "{\"shop\":\"x\"}");
        });
    assertThat(pipeline.command("audit").exits(1).out())
        .contains(
            "1 correct, 3 different", "carrier: expected null, found \"dhl\"", "_extra: expected");

    // Those edits outlast the records that do not carry their columns, and older ones that do.
    send(
        payments,
        event("a", 5, "12:00", "'status':'done'"),
        event("b", 5, "12:00", "'status':'done'"));
    send(orders, event("b", 0, "12:00", "'amount':1"));
    pipeline.catchUp();
    assertThat(pipeline.cells(CELLS)).contains("a 5 10 done dhl", "b 5 null done null");
  }

  @Test
  void aSentNullThatIsFilledAfterTheSwitchIsFoundAndItsRecordPutsItRight() {
    String cleared = event("a", 3, "12:00", "'amount':null");
    send(orders, cleared);
    pipeline.catchUp();
    send(orders, event("a", 1, "12:00", "'amount':10,'status':'new'"));
    upsert(", partial: true").catchUp();
    assertThat(pipeline.command("audit").exits(1).out()).contains("amount");

    send(orders, cleared);
    pipeline.catchUp();
    assertThat(pipeline.cells(CELLS)).containsExactly("a 3 null new null");
    assertAudit();
  }

  @Test
  void wholeRowsStopBeforeTheHarmAndTheTableCanBeSwitched() {
    send(
        orders,
        event("a", 1, "12:00", "'amount':10"),
        event("b", 1, "12:00", "'amount':20"),
        event("b", 2, "12:00", "'amount':null"));
    send(payments, event("other", 1, "12:00", "'status':'paid'"));
    // A topic that has the field now and then replaces rows, as it always has.
    send(orders, event("c", 1, "12:00", "'amount':30"));
    send(
        shipments, event("c", 2, "12:00", "'status':'new'"), event("d", 1, "12:00", "'amount':40"));
    pipeline.catchUp();
    send(payments, event("a", 2, "12:00", "'status':'paid'"));

    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains("lack amount", "upsert.partial: true");
    assertThat(pipeline.cells(CELLS)).contains("a 1 10 null null");

    upsert(", partial: true").catchUp();
    assertThat(pipeline.cells(CELLS)).contains("a 2 10 paid null");
    assertAudit();

    send(
        shipments,
        event("b", 3, "12:00", "'parcel':{'carrier':'dhl'}"),
        event("other", 2, "12:00", "'parcel':{'carrier':'ups'}"));
    assertThat(upsert("").tryToCatchUp().exits(1).err())
        .contains("the table takes partial updates");
    upsert(", partial: false").catchUp();
    assertThat(pipeline.cells(CELLS))
        .containsExactly(
            "a 2 10 paid null",
            "b 3 null null dhl",
            "c 2 null new null",
            "d 1 40 null null",
            "other 2 null null ups");
    assertAudit();

    List<String> rows = pipeline.cells(CELLS + " _extra");
    upsert(", partial: true")
        .with("table", "{name: shop.copy}")
        .command("backfill", "--source-table", TestPipeline.TABLE)
        .exits(0);
    assertThat(pipeline.cells(CELLS + " _extra")).isEqualTo(rows);
  }

  @Test
  void anErasedRowDoesNotReturnWithAnUpdateThatLacksTheSubjectsColumn() {
    Erasing erasing = new Erasing(upsert(", partial: true"));
    send(
        orders,
        event("a", 1, "12:00", "'amount':10,'email':'ann@example.org'"),
        event("b", 1, "12:00", "'amount':20"));
    send(payments, event("a", 2, "12:00", "'status':'paid'"));
    erasing.catchUp("run");

    erasing.erase("email", "ann@example.org");
    send(
        shipments,
        event("a", 3, "12:00", "'parcel':{'carrier':'dhl'}"),
        event("c", 2, "12:00", "'parcel':{'carrier':'ups'}"));
    send(orders, event("c", 1, "12:00", "'amount':30,'email':'ann@example.org'"));
    erasing.catchUp("run");

    assertThat(pipeline.cells("id email amount carrier")).containsExactly("b null 20 null");
    new Cli(erasing.home(), Map.of("TIDEWATER_SECRET", "pepper"))
        .run(pipeline.arguments("audit"))
        .exits(0);
  }

  @Test
  void oneOfManyTablesIsPartialAndGainsColumnsWhileAWholeOneStops() {
    try (ManyTables many = new ManyTables(BROKER, directory)) {
      many.write(
          """
          job: upsert
          source: {topics: [%s, %s], brokers: BROKERS}
          event-time: {column: at}
          columns: {id: string, revision: long, at: timestamptz}
          unknown-fields: add
          upsert: {key: id, order-by: revision}
          tables:
            - {upsert: {partial: true}, table: {name: shop.merged}}
            - {table: {name: shop.whole}}
          """
              .formatted(orders, payments));
      send(orders, event("a", 1, "12:00", "'amount':10"), event("b", 1, "12:00", "'amount':20"));
      send(
          payments,
          event("a", 2, "12:00", "'status':'paid'"),
          event("b", 2, "12:00", "'status':'paid'"));

      assertThat(many.tryToCatchUp("--parallelism", 2).exits(1).err())
          .contains("shop.whole", "upsert.partial: true");

      assertThat(many.cells("shop.merged", "id amount status"))
          .containsExactly("a 10 paid", "b 20 paid");
      many.command("audit", "--table", "shop.merged").exits(0);
    }
  }

  private TestPipeline upsert(String option) {
    return pipeline.with(
        "upsert",
        "{key: id, order-by: revision, delete-when: {field: op, equals: delete}%s}"
            .formatted(option));
  }

  private void assertAudit() {
    assertThat(pipeline.command("audit").exits(0).out()).doesNotContain("_versions");
  }

  private void send(String topic, String... values) {
    pipeline.send(
        Stream.of(values)
            .map(value -> new ProducerRecord<byte[], byte[]>(topic, value.getBytes(UTF_8)))
            .toList());
  }

  private static String event(String id, int revision, String time, String fields) {
    return "{'id':'%s','revision':%d,'at':'2024-03-02T%s:00Z',%s}"
        .formatted(id, revision, time, fields)
        .replace('\'', '"');
  }
}
