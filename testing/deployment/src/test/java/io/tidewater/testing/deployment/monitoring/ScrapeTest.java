package io.tidewater.testing.deployment.monitoring;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows one pipeline through Prometheus. The live job takes a checkpoint only when it is asked
 * to, so that each figure has one right value.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ScrapeTest {
  private static final String LIVE = "{app_kubernetes_io_component='live'}";
  private static final String MAIN = "{app_kubernetes_io_component='live',table='shop_orders'}";

  private final Instant sentAt = Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(ofMinutes(15));
  private final Instant firstEvent = sentAt.minus(ofMinutes(5));
  private final List<AutoCloseable> started = new ArrayList<>();
  private Release release;
  private Site site;
  private FlinkCluster cluster;
  private Prometheus prometheus;
  private String liveJob;
  private String viewJob;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    release = Release.render(Release.EVERY_ALERT);
    site = Site.start(folder);
    started.add(site);
    var hour =
        new AlterConfigOp(new ConfigEntry("retention.ms", "3600000"), AlterConfigOp.OpType.SET);
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, Site.NAME);
    site.broker().admin().incrementalAlterConfigs(Map.of(topic, List.of(hour))).all().get();
    site.editPipeline("out-of-orderness: 3s", "out-of-orderness: 3s\n  idle-after: 1h");
    site.editPipeline(
        "checkpoint-interval: 2s",
        "checkpoint-interval: 500ms\nlate: {policy: hold}\npublish: {max-dead-share: 50%}");
    cluster =
        site.startSession(
            site.flink()
                .prometheus()
                .option("taskmanager.numberOfTaskSlots", "5")
                .option("taskmanager.memory.jvm-metaspace.size", "384m")
                .option("taskmanager.memory.process.size", "2048m"));
    prometheus = new Prometheus(folder, release, cluster);
    started.add(prometheus);
    cluster
        .submit(
            List.of("-p", "2", "-Dexecution.checkpointing.min-pause=1h"),
            "run",
            site.pipeline(),
            "--no-maintain")
        .ok();
    liveJob = cluster.awaitJob(Site.NAME, "RUNNING");
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  @Test
  @Order(1)
  void recordsThatAreReadButNotCommittedAreLag() {
    for (int i = 0; i < 10; i++) {
      send(order("o-" + i, 1, "new", i));
    }
    send("no JSON");
    send("{\"order_id\":\"o-0\"}");
    awaitFetched(12);
    soon(() -> assertThat(live("consumerLag")).isEqualTo(12));

    assertThat(live("totalRead")).isZero();
    assertThat(live("checkpointIntervalMillis")).isEqualTo(500);
    assertIsTheTimeSince(live("consumerLagMillis"), sentAt);
    assertIsTheTimeSince(live("retentionTimeShare") * 3_600_000, sentAt);
    assertThat(prometheus.query(Prometheus.OF_TASKS + "commitAgeMillis")).isEmpty();
  }

  @Test
  @Order(2)
  void aCommitBringsTheCountsAndTheBacklogs() {
    commit(12);
    send(order("o-1", 2, "paid", 10));
    for (int i = 0; i < 3; i++) {
      send(order("late-" + i, 1, "new", -50));
    }
    awaitFetched(16);
    commit(16);
    Instant committed = Instant.ofEpochMilli(table().currentSnapshot().timestampMillis());

    Map.of(
            "totalAccepted",
            11,
            "totalHeld",
            3,
            "totalDead",
            2,
            "totalIgnored",
            0,
            "totalLate",
            3,
            "repairBacklog",
            3,
            "deadLetterBacklog",
            2,
            "watermarkOverdueMillis",
            0)
        .forEach((name, value) -> assertThat(live(name)).as(name).isEqualTo(value.doubleValue()));
    soon(
        () ->
            assertThat(live("consumerLag") + live("consumerLagMillis") + live("retentionTimeShare"))
                .isZero());
    assertIsTheTimeSince(live("commitAgeMillis"), committed);
    assertIsTheTimeSince(live("watermarkLagMillis"), firstEvent.plusSeconds(10 - 3));
    assertThat(prometheus.value(Prometheus.OF_ENUMERATOR + "idlePartitions" + LIVE))
        .isEqualTo(Site.PARTITIONS - 1);
    assertThat(prometheus.value(Prometheus.OF_ENUMERATOR + "latenessMaxMillis" + LIVE))
        .isEqualTo(60_000);
  }

  @Test
  @Order(3)
  void theSinkAndTheTableAreMeasured() {
    // Two writers, of which one has a committer with work.
    assertThat(ofTable("commitMillis")).isBetween(1.0, 60_000.0);
    assertThat(ofTable("commitWaitMillis")).isZero();
    for (String name : List.of("indexBytes", "indexRebuildMillis")) {
      assertThat(prometheus.query(Prometheus.OF_TASKS + "table_" + name + MAIN + " > 0"))
          .as(name)
          .hasSize(2);
    }

    soon(() -> assertThat(ofTable("snapshots")).isEqualTo(2));
    Table table = table();
    double files = Double.parseDouble(table.currentSnapshot().summary().get("total-data-files"));
    assertThat(
            List.of(ofTable("dataFiles"), ofTable("smallFiles"), ofTable("smallFilesInPartition")))
        .containsOnly(files);
    assertThat(ofTable("manifests"))
        .isEqualTo(table.currentSnapshot().allManifests(table.io()).size());
    assertThat(ofTable("deletedRows")).isEqualTo(1);
    assertThat(ofTable("deletedShare")).isCloseTo(1.0 / 11, within(1e-9));
    assertThat(ofTable("equalityDeletes")).isZero();
  }

  @Test
  @Order(4)
  void theRunbooksClearTheBacklogAndStartUpkeep() {
    Shell shell = site.shell();
    var upkeep =
        CompletableFuture.runAsync(() -> Runbook.named("table-health").run(shell, Runbook.CLI));
    Runbook.named("repair-backlog").run(shell, Runbook.CLI);
    assertThat(Runbook.named("falling-behind").run(shell, Runbook.CLI).out()).contains(liveJob);
    upkeep.join();

    soon(() -> assertThat(live("repairBacklog")).isZero());
    soon(() -> assertThat(prometheus.value(Prometheus.OF_TASKS + "upkeepRounds")).isPositive());
    assertThat(prometheus.value(Prometheus.OF_TASKS + "upkeepFailures")).isZero();
  }

  @Test
  @Order(5)
  void aViewIsRebuildingUntilItsFirstCheckpoint() throws IOException {
    Path view = site.writeView(Prometheus.VIEW, "flink: {execution.checkpointing.min-pause: 1h}");
    Runbook.named("view")
        .run(site.shell().with("NAME", Prometheus.VIEW).with("PIPELINE", view), Runbook.CLI);
    viewJob = cluster.awaitJob(Prometheus.VIEW, "RUNNING");
    soon(() -> assertThat(ofView("viewRebuilding")).isEqualTo(1));
    soon(() -> assertThat(ofView("viewGeneration")).isZero());

    cluster.awaitAllTasks(Prometheus.VIEW);
    cluster.checkpoint(viewJob);
    soon(() -> assertThat(ofView("viewGeneration")).isEqualTo(1));
    assertThat(ofView("viewRebuilding")).isZero();
    assertThat(ofView("input_viewLagMillis")).isZero();
    assertIsTheTimeSince(ofView("watermarkLagMillis"), firstEvent.plusSeconds(10 - 3));
    assertThat(site.catalog().table("shop." + Prometheus.VIEW).currentSnapshot().summary())
        .containsEntry("total-records", "2");
  }

  @Test
  @Order(6)
  void everyPanelHasDataAndEveryAlertItsMetricsAndLabels() {
    soon(
        () -> {
          for (Release.Query query : release.queries()) {
            if (query.expr().contains(Prometheus.STOPPED)) {
              assertThat(prometheus.query(query.expr())).isEmpty();
              continue;
            }
            prometheus.assertIsScraped(query.expr(), query.expr() + query.legend());
            assertThat(prometheus.query(query.expr()))
                .as(query.panel())
                .isNotEmpty()
                .noneMatch(sample -> sample.at("/value/1").asText().equals("NaN"));
          }
          for (JsonNode rule : release.rules()) {
            String expr = rule.get("expr").asText();
            prometheus.assertIsScraped(expr, expr + rule.at("/annotations/summary").asText());
          }
        });
    assertThat(prometheus.get("rules").findValuesAsText("health"))
        .hasSameSizeAs(release.rules())
        .containsOnly("ok");
  }

  @Test
  @Order(7)
  void theManualListsExactlyTheMetricsThatAreScraped() throws IOException {
    Set<String> listed = new TreeSet<>();
    for (List<String> row : Manual.table("Metrics")) {
      String prefix =
          row.get(1).equals("enumerator") ? Prometheus.OF_ENUMERATOR : Prometheus.OF_TASKS;
      Pattern.compile("`(\\w+)`")
          .matcher(row.get(0))
          .results()
          .forEach(
              name -> {
                listed.add(prefix + name.group(1));
                if (List.of("progress", "Kafka").contains(row.get(1))) {
                  listed.add(prefix + "table_" + name.group(1));
                }
              });
    }
    assertThat(prometheus.get("label/__name__/values").valueStream().map(JsonNode::asText))
        .filteredOn(name -> name.contains("tidewater"))
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  @Order(8)
  void withoutTheCatalogTheFiguresAreUnknownAndTheCommitWaits() throws Exception {
    send(order("o-2", 2, "paid", 11));
    awaitFetched(17);
    site.catalog().cut();
    try {
      cluster.checkpoint(liveJob);
      soon(() -> assertThat(ofTable("commitWaitMillis")).isGreaterThan(2_000));
      soon(() -> assertThat(live("consumerLag")).isNaN());
      assertThat(live("totalRead")).isNaN();
      assertThat(live("progressAgeMillis")).isGreaterThan(15_000);
    } finally {
      site.catalog().bringBack();
    }
    soon(() -> assertThat(live("totalRead")).isEqualTo(17));
    // The view takes no checkpoint, so it lacks that commit.
    eventually(() -> assertThat(ofView("input_viewLagMillis")).isPositive());
    cluster.cancel(viewJob);
  }

  @Test
  @Order(9)
  void aCheckThatFailsIsNamedWhileTheJobGoesOn() {
    String failed = Prometheus.OF_TASKS + "check_publishCheckFailed" + LIVE + " > 0";
    assertThat(prometheus.query(failed)).isEmpty();
    send("no JSON");
    awaitFetched(18);
    commit(18);

    assertThat(prometheus.query(failed))
        .singleElement()
        .satisfies(
            sample -> assertThat(sample.at("/metric/check").asText()).isEqualTo("dead_share"));
    assertThat(live("publishHeldMillis")).isPositive();
    Runbook runbook = Runbook.named("held-data");
    assertThat(runbook.run(site.shell(), "Symptom").out()).contains("dead-share FAILED");
    runbook.run(site.shell(), "If the data is right");
    soon(() -> assertThat(prometheus.query(failed)).isEmpty());
    assertThat(live("publishHeldMillis")).isZero();
  }

  @Test
  @Order(10)
  void aJobThatHasStoppedItselfLeavesNoMetricsAndItsRunbookFindsTheCause() throws Exception {
    site.broker().admin().deleteTopics(List.of(Site.NAME)).all().get();
    cluster.checkpoint(liveJob);
    cluster.awaitJob(Site.NAME, "FAILED");

    soon(() -> assertThat(prometheus.query(LIVE)).isEmpty());
    assertThat(
            Runbook.named("job-down")
                .run(site.shell().with("FLINK_URL", cluster.url()), Runbook.CLI)
                .out())
        .contains("SourceStoppedException");
  }

  /** A reading and then a scrape lie between the measuring and now. */
  private static void assertIsTheTimeSince(double millis, Instant then) {
    double untilNow = (double) Duration.between(then, Instant.now()).toMillis();
    assertThat(millis).isBetween(Math.max(0, untilNow - 20_000), untilNow);
  }

  private String order(String id, int revision, String status, int second) {
    return new Orders.Order(
            id, revision, status, BigDecimal.ONE, "oslo", firstEvent.plusSeconds(second))
        .json();
  }

  private void send(String value) {
    try (Producer<String, String> producer = site.broker().producer()) {
      var unused =
          producer.send(new ProducerRecord<>(Site.NAME, 0, sentAt.toEpochMilli(), "", value));
    }
  }

  private void awaitFetched(int records) {
    soon(
        () ->
            assertThat(prometheus.value("sum(" + Prometheus.OF_TASKS + "recordsRead" + LIVE + ")"))
                .isEqualTo(records));
  }

  private void commit(int records) {
    cluster.awaitAllTasks(Site.NAME);
    cluster.checkpoint(liveJob);
    soon(() -> assertThat(live("totalRead")).isEqualTo(records));
  }

  private double live(String name) {
    return prometheus.value(Prometheus.OF_TASKS + name + LIVE);
  }

  private double ofTable(String name) {
    return prometheus.value(Prometheus.OF_TASKS + "table_" + name + MAIN);
  }

  private double ofView(String name) {
    return prometheus.value(
        Prometheus.OF_TASKS + "table_" + name + "{table='shop_" + Prometheus.VIEW + "'}");
  }

  private Table table() {
    return site.catalog().table(Site.TABLE);
  }

  /**
   * Also waits for a later scrape, since one can catch some gauges before a change and some after.
   */
  private void soon(ThrowingRunnable assertion) {
    eventually(assertion);
    double now = System.currentTimeMillis() / 1000.0;
    eventually(() -> assertThat(prometheus.value("min(timestamp(up))")).isGreaterThan(now));
  }

  private static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(300))
        .dontCatchUncaughtExceptions()
        .ignoreException(UncheckedIOException.class)
        .untilAsserted(assertion);
  }
}
