package io.tidewater.cli.audit;

import static io.tidewater.cli.audit.Tampering.edit;
import static io.tidewater.cli.audit.Tampering.find;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.upkeep.Erasure;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class AuditTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final String UNCHANGED = "__debezium_unavailable_value";

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline = new TestPipeline(BROKER, directory, 2);
  }

  @Test
  void anUpsertPassesAndEachKindOfFaultIsFound() throws Exception {
    pipeline.with(
        "columns",
        "{id: string, revision: long, at: timestamptz, to: 'struct<city: string>', tags: list<string>}");
    String nested = ",'to':{'city':'oslo'},'tags':['x',null],'note':1";
    pipeline.send(
        0, event("a", 10, "09:00", nested), event("b", 1, "09:00", ""), event("c", 1, "09:00", ""));
    pipeline.send(
        1, event("a", 9, "09:00", ""), event("b", 2, "09:00", ",'op':'delete'"), "not json");
    pipeline.send(1, event("d", 1, "09:00", ""));
    pipeline.catchUp();
    pipeline.send(0, event("unread", 1, "09:00", ""));
    long snapshot = pipeline.table().currentSnapshot().snapshotId();

    assertThat(pipeline.command("audit").exits(0).lines())
        .containsExactly(
            "shop.orders at snapshot " + snapshot + ": 3 correct",
            "Covered " + pipeline.name() + "-0: offsets 0 to 2",
            "Covered " + pipeline.name() + "-1: offsets 0 to 3",
            "Records read: 7",
            "Dead letters: 1",
            "The table agrees with Kafka.");
    assertThat(pipeline.table().currentSnapshot().snapshotId()).isEqualTo(snapshot);
    assertThat(pipeline.cli().home().resolve("tmp")).isEmptyDirectory();

    edit(
        pipeline.table(),
        rows -> {
          Record a = find(rows, "id", "a");
          ((Record) a.getField("to")).setField("city", "rome");
          a.setField("tags", List.of("x"));
          a.setField("_extra", null);
          rows.add(find(rows, "id", "c").copy("id", "b", "_kafka_offset", 1L));
          rows.add(find(rows, "id", "c").copy("id", "e", "_kafka_offset", null));
          rows.remove(find(rows, "id", "d"));
        });
    assertThat(faults())
        .containsExactly("different a tags _extra to.city", "extra b", "missing d", "extra e");
    assertThat(pipeline.command("audit", "--limit", 1).exits(1).out())
        .contains(
            "1 correct, 1 missing, 2 extra, 1 different",
            "to.city: expected \"oslo\", found \"rome\"",
            "and 3 more");
  }

  @Test
  void anIngestPassesBeforeAndAfterRepairAndReplay() throws Exception {
    pipeline
        .appending()
        .with("late", "{policy: hold}")
        .with("columns", "{id: string, revision: int, at: timestamptz}");
    pipeline.send(
        0,
        event("a", 1, "12:00", ",'note':'x'"),
        event("b", 1, "12:00", ""),
        event("big", 1L << 40, "12:00", ""));
    pipeline.send(1, event("c", 1, "12:00", ""));
    pipeline.catchUp();
    pipeline.with("columns", "{id: string, revision: long, at: timestamptz, note: string}");
    pipeline.send(0, event("late", 1, "09:00", ""), event("d", 1, "12:00", ",'note':'y'"));
    pipeline.catchUp();

    JsonNode before = audit(0);
    assertThat(before.at("/records/awaiting_repair").asInt()).isEqualTo(1);
    assertThat(before.at("/records/dead").asInt()).isEqualTo(1);
    assertThat(before.at("/rows_of_older_columns").asInt()).isEqualTo(1);

    pipeline.command("repair", "--until-caught-up").exits(0);
    pipeline.command("replay", "--until-caught-up").exits(0);
    assertThat(audit(0).at("/tables/0/counts/correct").asInt()).isEqualTo(6);

    edit(
        pipeline.table(),
        rows -> {
          rows.removeIf(row -> List.of("late", "big").contains((String) row.getField("id")));
          rows.add(find(rows, "id", "b").copy());
          find(rows, "id", "d").setField("revision", 2L);
        });
    String log = " " + pipeline.name() + " 0 0 ";
    assertThat(faults())
        .containsExactly(
            "extra" + log + 1,
            "missing" + log + 2,
            "missing" + log + 3,
            "different" + log + "4 revision");
  }

  @Test
  void aRollupLeavesOutWhatIsOpenOrAwaitsRepair() throws Exception {
    pipeline
        .without("upsert")
        .with("job", "rollup")
        .with(
            "rollup",
            "{window: {tumbling: 1h}, group-by: [id], aggregates: {total: sum(revision)}}");
    pipeline.send(
        0, event("a", 1, "09:00", ""), event("b", 2, "09:10", ""), event("c", 3, "09:20", ""));
    pipeline.send(0, event("a", 4, "12:00", ""));
    pipeline.catchUp();
    pipeline.send(0, event("a", 5, "09:30", ""));
    pipeline.catchUp();

    JsonNode counts = audit(0).at("/tables/0/counts");
    assertThat(
            Stream.of("correct", "open", "awaiting_repair").map(name -> counts.path(name).asInt()))
        .containsExactly(2, 1, 1);
    pipeline.command("repair", "--until-caught-up").exits(0);
    expire(0, 2);
    assertThat(audit(0).at("/tables/0/counts/correct").asInt()).isEqualTo(3);

    edit(
        pipeline.table(),
        rows -> {
          find(rows, "id", "a").setField("total", BigDecimal.ONE);
          find(rows, "id", "c").setField("id", "d");
        });
    edit(
        pipeline.catalog().loadTable(TableIdentifier.of("shop", "orders_events")),
        rows -> rows.remove(find(rows, "revision", 5L)));
    String hour = " 2020-03-02T09:00:00Z ";
    assertThat(faults())
        .containsExactly(
            "different" + hour + "a total",
            "missing" + hour + "c",
            "extra" + hour + "d",
            "missing " + pipeline.name() + " 0 0 4");
  }

  @Test
  void aChangeLogPassesWithUnchangedValuesAndATruncateAlsoOnceTheyHaveExpired() throws Exception {
    pipeline
        .withSource("format", "debezium-json")
        .withSource("on-truncate", "apply")
        .with("columns", "{id: int, body: string}")
        .without("event-time")
        .with("upsert", "{key: id}");
    pipeline.send(
        0,
        change("t", 9, "null"),
        change("c", 10, "{'id':1,'body':'first'}"),
        change("u", 11, "{'id':1,'body':'second'}"),
        change("u", 12, "{'id':1,'body':'" + UNCHANGED + "'}"),
        change("u", 13, "{'id':2,'body':'" + UNCHANGED + "'}"));
    pipeline.send(1, change("c", 8, "{'id':3,'body':'truncated'}"));
    pipeline.catchUp();
    assertThat(audit(0).at("/tables/0/counts/correct").asInt()).isEqualTo(1);

    edit(pipeline.table(), rows -> rows.get(0).setField("body", "first"));
    assertThat(faults()).containsExactly("different 1 body");

    edit(pipeline.table(), rows -> rows.get(0).setField("body", "second"));
    expire(0, 3);
    assertThat(audit(0).at("/tables/0/counts/correct").asInt()).isEqualTo(1);
  }

  @Test
  void whatKafkaNoLongerHasOrWasErasedIsNoFault() throws Exception {
    pipeline.send(
        0,
        event("old", 1, "09:00", ""),
        event("newer", 5, "09:00", ""),
        event("gone", 5, "09:00", ",'op':'delete'"));
    pipeline.send(
        0,
        event("newer", 4, "09:00", ""),
        event("gone", 4, "09:00", ""),
        event("kept", 1, "09:00", ""));
    pipeline.send(0, event("subject", 1, "09:00", ""));
    pipeline.catchUp();
    expire(0, 3);

    JsonNode report = audit(0);
    assertThat(report.path("complete").asBoolean()).isFalse();
    assertThat(report.at("/covered/0/from").asInt()).isEqualTo(3);
    assertThat(report.at("/tables/0/counts/not_covered").asInt()).isEqualTo(2);

    int id = pipeline.table().schema().findField("id").fieldId();
    String secret = "a secret that is long enough for anyone";
    var erasure =
        new Erasure(
            pipeline.catalog(),
            "shop.orders",
            id,
            List.of(StringData.fromString("subject")),
            secret,
            directory);
    erasure.remove(erasure.ban());
    Cli knowing = new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", secret));
    assertThat(knowing.run(pipeline.arguments("audit")).exits(0).out())
        .contains("Records of erased subjects: 1");

    edit(pipeline.table(), rows -> rows.remove(find(rows, "id", "kept")));
    assertThat(knowing.run(pipeline.arguments("audit")).exits(1).out())
        .contains("1 missing,", "missing id=\"kept\"");
  }

  @Test
  void recordsFromBeforeTheStartAreNotMissedAndNewColumnsAreCompared() throws Exception {
    pipeline.withSource("start", "latest").with("unknown-fields", "add");
    pipeline.send(0, event("before", 1, "09:00", ",'never':1"));
    pipeline.catchUp();
    pipeline.send(0, event("a", 1, "09:00", ""), event("b", 1, "09:00", ",'size':{'kg':2}"));
    pipeline.catchUp();
    assertThat(audit(0).at("/covered/0/from").asInt()).isEqualTo(1);

    edit(pipeline.table(), rows -> find(rows, "id", "b").setField("size", null));
    assertThat(faults()).containsExactly("different b size.kg");
  }

  private JsonNode audit(int exitCode) {
    return Json.parse(pipeline.command("audit", "--json").exits(exitCode).out());
  }

  /** Each as its kind, the values of its key, and the columns that differ. */
  private List<String> faults() {
    return audit(1)
        .path("tables")
        .valueStream()
        .flatMap(table -> table.path("rows").valueStream())
        .map(
            row ->
                Stream.of(
                        Stream.of(row.path("fault")),
                        row.path("key").valueStream(),
                        row.path("columns").findValues("column").stream())
                    .flatMap(words -> words.map(JsonNode::asText))
                    .collect(joining(" ")))
        .toList();
  }

  private void expire(int partition, long before) throws Exception {
    try (Admin admin = BROKER.kafka().admin()) {
      admin
          .deleteRecords(
              Map.of(
                  new TopicPartition(pipeline.name(), partition),
                  RecordsToDelete.beforeOffset(before)))
          .all()
          .get();
    }
  }

  private static String event(String id, long revision, String time, String more) {
    return "{'id':'%s','revision':%d,'at':'2020-03-02T%s:00Z'%s}"
        .formatted(id, revision, time, more)
        .replace('\'', '"');
  }

  private static String change(String op, long lsn, String after) {
    return "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':1000},'before':null,'after':%s}"
        .formatted(op, lsn, after)
        .replace('\'', '"');
  }
}
