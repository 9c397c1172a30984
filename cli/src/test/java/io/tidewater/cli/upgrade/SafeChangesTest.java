package io.tidewater.cli.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Many changes that docs/runbooks/changes.md calls safe, all at once. Each savepoint is restored
 * with its commit still pending, and again when the table has gone past it.
 */
@Tag("slow")
class SafeChangesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void ofAnUpsert() throws Exception {
    try (var upgrading = new Upgrading(new TestPipeline(BROKER, directory, 1))) {
      TestPipeline pipeline =
          upgrading
              .pipeline()
              .with(
                  "columns",
                  "{id: int, revision: int, note: string, email: string, card: string, at: timestamptz}")
              .with("late", "{policy: hold}")
              .withTable(
                  "format-version: 2, partition-by: ['bucket(1, id)', 'truncate(100, revision)']");
      upgrading.send(
          "id=1 revision=1 at=10:00",
          "id=2 revision=1 at=10:00",
          "id=3 revision=1 note=kept card=3 at=10:00");
      upgrading.run().exits(0);
      upgrading.send(
          "id=1 revision=2 email=one at=10:01",
          "id=2 revision=5 op=delete at=10:01",
          "id=4 revision=1 at=09:00");
      Path savepoint = upgrading.savepoint();

      String added = BROKER.newTopic(1, Map.of());
      changeAllOfAnUpsert(pipeline, added);
      upgrading.send(
          "id=1 revision=1 at=10:02",
          "id=2 revision=4 at=10:02",
          "id=5 revision=3000000000 op=delete note=lost card=5 city=oslo email=five at=10:02");
      pipeline.send(
          List.of(
              new ProducerRecord<>(
                  added, Upgrading.json("id=6 revision=1 at=10:02").getBytes(UTF_8))));
      upgrading.restore(savepoint, "--parallelism", 2);
      upgrading.command("repair", "--until-caught-up").exits(0);

      String[] columns = {"id", "revision", "note", "card", "city", "op"};
      List<String> rows =
          new ArrayList<>(
              List.of(
                  "1 2 null null null null",
                  "3 1 kept 3 null null",
                  "4 1 null null null null",
                  "5 3000000000 null null oslo delete",
                  "6 1 null null null null"));
      assertThat(upgrading.rows(columns)).containsExactlyInAnyOrderElementsOf(rows);
      assertThat(upgrading.rows("id", "email"))
          .contains("1 one")
          .doesNotContain("5 five", "5 null");

      upgrading.send("id=2 revision=6 at=10:03");
      upgrading.restore(savepoint);

      rows.add("2 6 null null null null");
      assertThat(upgrading.rows(columns)).containsExactlyInAnyOrderElementsOf(rows);
      assertThat(pipeline.count("read")).isEqualTo(11);
    }
  }

  private static void changeAllOfAnUpsert(TestPipeline pipeline, String addedTopic) {
    for (String suffix : List.of("", "_tombstones")) {
      pipeline
          .catalog()
          .renameTable(
              TableIdentifier.of("shop", "orders" + suffix),
              TableIdentifier.of("shop", "renamed" + suffix));
    }
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("clients", "3");
    pipeline
        .with("name", BROKER.newName())
        .withSource("topics", "[%s, %s]".formatted(addedTopic, pipeline.name()))
        .withSource("brokers", Json.text(BROKER.address() + "," + BROKER.address()))
        .withSource("start", "latest")
        .withSource("key-format", "json")
        .withSource("properties", "{client.id: upgraded}")
        .with(
            "columns",
            "{at: timestamptz, city: string, card: string, email: string, revision: long, id: long}")
        .with("unknown-fields", "add")
        .with("max-added-columns", "5")
        .with("privacy", "{tokenize: [email], drop: [card, note]}")
        .with(
            "event-time",
            "{column: _kafka_timestamp, out-of-orderness: 1h, idle-after: 5s, max-future: 1d, follow-clock: true, max-drift: 1d}")
        .with("upsert", "{key: id, order-by: revision, tombstone-retention: 7d}")
        .with("late", "{policy: apply, topic: %s.repair}".formatted(pipeline.name()))
        .with("dead-letters", "{topic: %s, max-share: 1%%}".formatted(BROKER.newName()))
        .with(
            "table",
            "{name: shop.renamed, format-version: 3, partition-by: ['bucket(4, id)'], sort-by: city, properties: {owner: shop}}")
        .with("catalog", Json.text(catalog))
        .with(
            "maintenance",
            "{keep-snapshots: 1d, target-file-size: 64MB, interval: 1m, orphan-age: 1d}")
        .with("checkpoint-interval", "300ms")
        .with("flink", "{state.backend.type: hashmap, pipeline.operator-chaining.enabled: false}");
  }

  @Test
  void ofAnIngest() throws Exception {
    try (var upgrading = new Upgrading(new TestPipeline(BROKER, directory, 1).appending())) {
      TestPipeline pipeline = upgrading.pipeline();
      String removed = BROKER.newTopic(1, Map.of());
      pipeline.withSource("topics", "[%s, %s]".formatted(pipeline.name(), removed));
      pipeline.send(
          List.of(
              new ProducerRecord<>(
                  removed, Upgrading.json("id=r revision=1 at=10:00").getBytes(UTF_8))));
      upgrading.send(
          "id=a revision=1 at=10:00", "id=a revision=2 at=10:01", "id=b revision=1 at=10:01");
      Path savepoint = upgrading.savepoint();

      pipeline
          .withSource("topics", "[%s]".formatted(pipeline.name()))
          .with("name", BROKER.newName())
          .with("ingest", "{dedupe-by: id}")
          .with("unknown-fields", "ignore")
          .with("late", "{policy: hold}");
      upgrading.send("id=b revision=2 at=10:02");
      upgrading.restore(savepoint);

      assertThat(upgrading.rows("id", "revision")).containsExactlyInAnyOrder("a 2", "b 2", "r 1");

      upgrading.send("id=c revision=1 at=10:03");
      upgrading.restore(savepoint, "--parallelism", 2);

      assertThat(upgrading.rows("id", "revision"))
          .containsExactlyInAnyOrder("a 2", "b 2", "c 1", "r 1");
      assertThat(pipeline.count("read")).isEqualTo(6);
    }
  }

  @Test
  void ofTheFormat() throws Exception {
    try (var upgrading = new Upgrading(new TestPipeline(BROKER, directory, 1).appending())) {
      upgrading.send("id=a revision=1 at=10:00");
      Path savepoint = upgrading.savepoint();

      upgrading
          .pipeline()
          .withSource("format", "debezium-json")
          .withSource("on-truncate", "ignore")
          .withSource("log-restarts", "[2024-01-01T00:00:00Z]")
          .withSource("unavailable-value", "__unchanged")
          .send(
              0,
              "{\"op\": \"c\", \"after\": %s, \"source\": {\"connector\": \"postgresql\", \"lsn\": 1, \"ts_ms\": 1709373660000}}"
                  .formatted(Upgrading.json("id=b revision=1 at=10:01")));
      upgrading.restore(savepoint);

      assertThat(upgrading.rows("id", "_source_op")).containsExactlyInAnyOrder("a null", "b c");
    }
  }

  @Test
  void ofSlidingWindowsWithDedupeBy() throws Exception {
    changeARollup(
        "window: {sliding: 1h, every: 30m}",
        "window: {sliding: 60m, every: 0.5h, zone: UTC}",
        true,
        10);
  }

  @Test
  void ofTumblingWindows() throws Exception {
    changeARollup(
        "window: {tumbling: 1h}, allowed-lateness: 5m",
        "window: {tumbling: 60m}, zone: UTC, allowed-lateness: 300s",
        false,
        5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ofSessions(boolean dedupes) throws Exception {
    changeARollup(
        "window: {session: 45m}", "window: {session: 45m}, allowed-lateness: 1h", dedupes, 5);
  }

  private void changeARollup(String before, String after, boolean dedupes, int rows)
      throws Exception {
    try (var upgrading = new Upgrading(new TestPipeline(BROKER, directory, 1).appending())) {
      TestPipeline pipeline =
          upgrading
              .pipeline()
              .with("job", "rollup")
              .with(
                  "columns",
                  "{id: string, till: int, city: string, buyer: string, amount: int, note: string, floor: int, at: timestamptz}")
              .with("event-time", "{column: at, out-of-orderness: 0s}")
              .with(
                  "rollup",
                  "{%s, group-by: city, aggregates: {sales: count(), total: sum(amount), mean: avg(amount), least: min(amount), last: max(buyer), buyers: count_distinct(buyer)}%s}"
                      .formatted(before, dedupes ? ", dedupe-by: [id, till]" : ""));
      upgrading.send(sale("a", "oslo", 1, "08:10"), sale("b", "oslo", 2, "10:05"));
      upgrading.run().exits(0);
      upgrading.send(
          sale("c", "rome", 4, "10:10"),
          sale("late", "oslo", 8, "08:15"),
          sale("d", "oslo", 16, "10:20"));
      Path savepoint = upgrading.savepoint();

      pipeline
          .with(
              "columns",
              "{at: timestamptz, email: string, amount: int, floor: long, buyer: string, city: string, till: int, id: string}")
          .with("privacy", "{tokenize: [email]}")
          .with("unknown-fields", "ignore")
          .with("event-time", "{column: at, out-of-orderness: 10m, max-drift: 1d}")
          .with(
              "rollup",
              "{%s, group-by: city, events-table: shop.orders_events, aggregates: {buyers: count_distinct(buyer), last: max(buyer), total: sum(amount), least: min(amount), sales: count(*), mean: avg(amount)}%s}"
                  .formatted(after, dedupes ? ", dedupe-by: [till, id]" : ""))
          .withTable("partition-by: day(window_start), sort-by: city");
      upgrading.send(
          sale("d", "oslo", 16, "10:20"),
          sale("e", "rome", 32, "10:25"),
          sale("f", "oslo", 64, "11:40"));
      upgrading.restore(savepoint, "--parallelism", 2);
      upgrading.command("audit").exits(0);

      upgrading.send(sale("g", "oslo", 128, "11:45"), sale("h", "oslo", 256, "13:10"));
      upgrading.restore(savepoint, "--drain");
      upgrading.command("repair", "--until-caught-up").exits(0);

      upgrading.assertAudit(rows);
      assertThat(pipeline.count("read")).isEqualTo(10);
      assertThat(pipeline.count("held")).isEqualTo(1);
      assertThat(pipeline.status().requiredAt("/repair/read").asLong())
          .as("no copy is taken for a differing one")
          .isEqualTo(1);
    }
  }

  private static String sale(String id, String city, int amount, String time) {
    return "id=%1$s till=7 city=%2$s buyer=of-%1$s amount=%3$d at=%4$s"
        .formatted(id, city, amount, time);
  }
}
