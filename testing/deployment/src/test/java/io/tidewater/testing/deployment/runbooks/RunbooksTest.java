package io.tidewater.testing.deployment.runbooks;

import static io.tidewater.testing.deployment.rig.Runbook.CLI;
import static io.tidewater.testing.deployment.rig.Runbook.VERIFY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Orders.Order;
import io.tidewater.testing.deployment.rig.Site;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/**
 * Brings each symptom about, runs the runbook's own commands, and compares the table with a plain
 * computation. The pipelines share a session cluster, and run side by side.
 */
@Tag("soak")
class RunbooksTest {
  private static final String SYMPTOM = "Symptom";
  private static final Instant NINE = Instant.parse("2020-03-02T09:00:00Z");

  @TempDir static Path folder;
  @AutoClose static Site site;

  @BeforeAll
  static void start() throws Exception {
    site = Site.start(folder);
    ((SupportsNamespaces) site.catalog().backend()).createNamespace(Namespace.of("shop"));
    site.startSession(
        site.flink()
            .option("taskmanager.numberOfTaskSlots", "8")
            // Each job loads its own copy of the jar's classes.
            .option("taskmanager.memory.jvm-metaspace.size", "768m")
            .option("taskmanager.memory.process.size", "2600m")
            .option("taskmanager.memory.managed.fraction", "0.2")
            .option("jobmanager.memory.jvm-metaspace.size", "512m")
            .environment(Map.of("TIDEWATER_SECRET", "a secret for the rehearsal")));
  }

  @Test
  @Execution(CONCURRENT)
  void badDeploy() throws Exception {
    try (var at = new Rehearsal(site, "bad-deploy", "deployed")) {
      at.orders.send(300);
      at.submit("run");
      at.awaitRead(300);
      at.flink.cancel(at.job());
      at.edit("amount: .*", "amount: {type: 'decimal(12,2)', from: revision}");
      at.submit("run");
      at.submit("maintain");
      at.orders.send(300);
      at.awaitRead(600);
      at.edit("amount: .*", "amount: decimal(12,2)");
      assertThat(at.tidewater("audit").out()).contains("amount: expected", "differs from Kafka");

      List<String> runs = at.follow(SYMPTOM).lines().toList();
      assertThat(runs).hasSize(3);
      at.set("SNAPSHOT", Migration.find(" (\\d+) +300 ", runs.get(2)));
      at.orders.flow();
      at.follow(CLI);

      at.flink.awaitJob(at.name + " maintain", "CANCELED");
      at.orders.pause();
      at.awaitRead(at.orders.sent());
      at.follow(VERIFY);
      at.assertRows(at.sent().newest());
      assertThat(at.progress("count.read")).isEqualTo(Long.toString(at.orders.sent()));
    }
  }

  @Test
  @Execution(CONCURRENT)
  void offsetsExpired() throws Exception {
    try (var at = new Rehearsal(site, "offsets-expired", "expired")) {
      at.send(0, orders(0, 100, 1, "new"));
      at.submit("run");
      at.awaitRead(100);
      Sent before = at.sent();
      at.flink.cancel(at.job());
      at.send(0, orders(50, 150, 2, "paid"));
      var gone = Map.of(new TopicPartition(at.name, 0), RecordsToDelete.beforeOffset(130));
      site.broker().admin().deleteRecords(gone).all().get();
      at.submit("run");
      String message = "Kafka no longer has offsets 100 to 129 of expired-0";
      assertThat(at.awaitStop()).contains(message + ", which the job has not read.");
      assertThat(at.follow(SYMPTOM)).contains(message);

      at.follow(CLI);

      at.send(1, orders(0, 10, 3, "sent"));
      at.awaitRead(180);
      assertThat(at.follow(VERIFY)).containsPattern("Skipped +expired-0, offsets 100 to 129");
      at.assertRows(before.and(at.sent()).newest());
    }
  }

  @Test
  @Execution(CONCURRENT)
  void stuckWatermark() throws Exception {
    try (var at = new Rehearsal(site, "stuck-watermark", "stuck")) {
      at.edit("job: upsert", "job: rollup");
      at.edit("upsert:\n(  .*\n)+", "rollup: {window: {tumbling: 1h}, aggregates: {n: count()}}\n");
      at.edit("event-time:\n", "event-time:\n  idle-after: 1h\n");
      for (int partition = 0; partition < Site.PARTITIONS; partition++) {
        at.send(partition, List.of(order(partition, 1, "new", NINE.plusSeconds(600))));
      }
      at.send(0, List.of(order(3, 1, "new", NINE.plusSeconds(3 * 3600))));
      at.send(1, List.of(order(4, 1, "new", NINE.plusSeconds(3 * 3600))));
      at.submit("run");
      at.awaitRead(5);
      at.await("the verdict", () -> at.progress("note.held-back-by").equals("stuck-2"));
      assertThat(at.follow(SYMPTOM)).contains("2020-03-02T09:09:57Z, held back by stuck-2");

      at.edit("idle-after: 1h", "idle-after: 1s");
      at.follow(CLI);

      at.set("INSTANT", NINE.plusSeconds(2 * 3600));
      at.follow(VERIFY);
      assertThat(at.scan())
          .map(row -> row.get("window_start").asText() + " " + row.get("n"))
          .containsExactly(NINE + " 3");
    }
  }

  @Test
  @Execution(CONCURRENT)
  void deadLetters() throws Exception {
    try (var at = new Rehearsal(site, "dead-letters", "flooded")) {
      at.edit("status: string", "status: {type: string, allowed: [new, paid]}");
      at.send(0, orders(0, 200, 1, "new"));
      at.send(0, orders(0, 100, 2, "refunded"));
      at.send(0, orders(0, 50, 3, "paid"));
      at.submit("run");
      at.awaitRead(350);
      at.send(1, orders(200, 10_200, 1, "refunded"));
      assertThat(at.awaitStop())
          .contains(" of the last 10,000 records were dead letters, which is more than");
      assertThat(at.follow(SYMPTOM)).containsPattern("\\A +\\d+ status: .*\n\\z");

      at.edit("new, paid", "new, paid, refunded");
      at.follow(SYMPTOM, "Try the fixed file");
      at.follow(CLI, "If the breaker has stopped the job");
      at.awaitRead(10_350);
      at.follow(CLI, "Replay");

      assertThat(at.follow(VERIFY)).containsPattern("Replay .* 0 dead.*; backlog 0\n");
      at.assertRows(at.sent().newest());
    }
  }

  @Test
  @Execution(CONCURRENT)
  void heldData() throws Exception {
    try (var at = new Rehearsal(site, "held-data", "gated")) {
      at.edit(
          "checkpoint-interval", "publish: {max-null-share: {status: 0%}}\ncheckpoint-interval");
      at.edit("status: string", "status: {type: string, from: state}");
      at.send(0, orders(0, 200, 1, "new"));
      at.submit("run");
      at.job();
      at.await("a hold", () -> at.table().refs().containsKey("tidewater_staging"));
      assertThat(at.follow(SYMPTOM)).contains("null-share of status FAILED");

      at.edit("from: state", "from: status");
      at.follow(CLI);
      at.await("a commit on main", () -> at.table().currentSnapshot() != null);
      at.awaitRead(200);
      at.follow(VERIFY);
      at.assertRows(at.sent().newest());
    }
  }

  @Test
  @Execution(CONCURRENT)
  void erasure() throws Exception {
    try (var at = new Rehearsal(site, "erasure", "erased")) {
      at.send(0, orders(-3, 0, 1, "new"));
      at.orders.flow();
      at.submit("run");
      at.awaitRead(at.orders.sent() + 3);
      String job = at.job();
      Files.writeString(at.folder.resolve("subjects.txt"), "o--1\no--2\n");
      at.set("COLUMN", "order_id");

      at.follow(CLI);

      at.follow(VERIFY);
      JsonNode receipt = Json.read(Files.readString(at.folder.resolve("receipt.json")));
      assertThat(receipt.at("/removed/rows").asInt()).isEqualTo(2);
      at.send(0, orders(-3, 0, 2, "paid"));
      at.orders.pause();
      at.awaitRead(at.orders.sent() + 6);
      at.assertRows(at.sent().newest().stream().filter(row -> !row.matches("o--[12] .*")).toList());
      assertThat(at.job()).isEqualTo(job);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void migrateKeyedTable() throws Exception {
    try (var at = new Rehearsal(site, "migrate", "keyed")) {
      at.orders.send(400);
      // The stock sink will keep the older revision of one order, and bring another back.
      at.send(0, List.of(order(-1, 2, "paid", NINE), order(-2, 2, "cancelled", NINE)));
      at.send(0, orders(-2, 0, 1, "new"));
      var migration = new Migration(at, true);
      migration.old.awaitWritten(at.sent());
      migration.stopOldJob();
      assertThat(at.table().currentSnapshot().summary().get("total-equality-deletes"))
          .isNotIn("0", null);
      assertThat(at.rows()).contains("o--1 1 new 1.50 " + NINE, "o--2 1 new 1.50 " + NINE);
      at.orders.send(100);

      at.follow(CLI, "For a keyed table");
      at.follow(CLI, "Start Tidewater");

      at.awaitRead(504);
      at.follow(VERIFY);
      at.assertRows(at.sent().newest());
      migration.goBack();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void migrateAppendTable() throws Exception {
    try (var at = new Rehearsal(site, "migrate", "appended")) {
      at.edit("job: upsert", "job: ingest");
      at.edit("upsert:\n(  .*\n)+", "");
      var migration = new Migration(at, false);
      at.orders.flow();
      at.await("a commit", () -> migration.old.written() > 0);
      migration.stopOldJob();
      at.orders.pause();
      long oldRows = migration.old.written();
      assertThat(at.sent().each()).hasSizeGreaterThan((int) oldRows);

      String start = at.follow(CLI, "For a start at the savepoint's offsets");
      at.edit("source:\n", "source:\n  start: " + start);
      at.follow(CLI, "Start Tidewater");

      long skipped =
          Json.read(start).at("/offsets/appended").valueStream().mapToLong(JsonNode::asLong).sum();
      at.awaitRead(at.orders.sent() - skipped);
      assertThat(at.follow(VERIFY).replace(",", "")).contains(" " + oldRows + " not covered");
      at.assertRows(at.sent().each());
      migration.goBack();
      at.assertRows(at.sent().each());
    }
  }

  private static List<Order> orders(int from, int to, long revision, String status) {
    return IntStream.range(from, to).mapToObj(id -> order(id, revision, status, NINE)).toList();
  }

  private static Order order(int id, long revision, String status, Instant at) {
    return new Order("o-" + id, revision, status, new BigDecimal("1.50"), "oslo", at);
  }
}
