package io.tidewater.testing.deployment.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar runs a file with many tables, from a lone table's savepoint to one of its own. */
@Tag("soak")
class ManyTablesOnClusterTest {
  private static final String COMMON =
      """
      name: orders
      job: upsert
      columns: {id: string, n: long, at: timestamptz}
      event-time: {column: at, out-of-orderness: 0s}
      upsert: {key: [id], order-by: [n]}
      catalog: %s
      checkpoint-interval: 500ms
      """;
  private static final String LONE =
      """
      source: {topics: [in.first], brokers: "%s"}
      table: {name: shop.first}
      """;
  private static final String MANY =
      """
      source: {topic-pattern: 'in\\.(.+)', brokers: "%s"}
      table: {name: 'shop.{1}'}
      tables:
        - job: rollup
          topics: [in.clicks]
          columns: {n: long, at: timestamptz, doubled: {type: long, expr: n * 2}}
          rollup: {window: {tumbling: 1h}, aggregates: {total: sum(doubled)}}
          table: {name: web.hourly}
      """;
  private static final String ADDED =
      """
        - {topics: [in.clicks], where: n > 2, table: {name: web.large}}
      """;

  private static final int BATCH = 5;
  private static final int KEYS = 17;
  private static final long ERASED = 4;

  @TempDir Path folder;
  private Site site;
  private FlinkCluster cluster;

  /** By topic, the values of {@code n}. Each record has the next. */
  private final Map<String, List<Long>> sent = new HashMap<>();

  @Test
  void everyTableEqualsItsOracleAfterAKillAndAnUpgrade() throws Exception {
    try (Site started = Site.start(folder)) {
      site = started;
      cluster =
          site.startSession(
              site.flink().prometheus().environment(Map.of("TIDEWATER_SECRET", "s".repeat(32))));
      send("first", "10:00");
      String job = submit(LONE, List.of());
      awaitRead("shop.first", "first");

      site.catalog()
          .backend()
          .createTable(
              TableIdentifier.of("shop", "broken"),
              new Schema(Types.NestedField.optional(1, "at", Types.BooleanType.get())));
      send("broken", "10:00");
      send("clicks", "10:00");
      job = submit(MANY, List.of("-p", "2", "-s", stop(job)));
      send("first", "10:10");
      send("second", "10:10");
      awaitRead("shop.second", "second");
      awaitRead("web.hourly", "clicks");
      cluster.await("the stop to show", () -> stoppedTables().equals(List.of("shop.broken")));
      assertThat(cluster.failures(job)).isEmpty();

      sendToAll("10:20");
      cluster.taskManagers().get(0).close();
      cluster.startTaskManager();
      sendToAll("10:30");
      awaitAll();

      job = submit(MANY + ADDED, List.of("-s", stop(job)));
      sendToAll("11:00");
      awaitAll();
      awaitRead("web.large", "clicks");
      cluster.await(
          "the window to close",
          () ->
              site.catalog()
                  .table("web.hourly")
                  .currentSnapshot()
                  .summary()
                  .get("total-records")
                  .equals("1"));
      cluster.await("the stop to show again", () -> stoppedTables().equals(List.of("shop.broken")));
      assertThat(cluster.failures(job)).isEmpty();
      cluster
          .submit(
              List.of(),
              "erase",
              site.pipeline(),
              "--column",
              "id",
              "--value",
              "k" + ERASED,
              "--request",
              "1")
          .ok();
      cluster.close();

      List<Long> clicks = sent.get("clicks");
      assertThat(column("shop.first", "n")).isEqualTo(newest(sent.get("first")));
      assertThat(column("shop.second", "n")).isEqualTo(newest(sent.get("second")));
      assertThat(column("web.large", "n"))
          .isEqualTo(newest(clicks.stream().filter(n -> n > 2).toList()));
      assertThat(column("web.hourly", "total"))
          .containsExactly(
              2 * clicks.subList(0, clicks.size() - BATCH).stream().mapToLong(n -> n).sum());
    }
  }

  private String submit(String tables, List<String> flinkOptions) throws IOException {
    Files.writeString(
        site.pipeline(),
        COMMON.formatted(Json.write(site.catalog().properties()))
            + tables.formatted(site.broker().address()));
    cluster.submit(flinkOptions, "run", site.pipeline()).ok();
    return cluster.awaitJob(Site.NAME, "RUNNING");
  }

  /** Returns the savepoint. */
  private String stop(String job) {
    cluster.awaitJob(Site.NAME, "RUNNING");
    String trigger =
        Json.read(cluster.request("POST", "/jobs/" + job + "/stop", "{}"))
            .get("request-id")
            .asText();
    String path = "/jobs/" + job + "/savepoints/" + trigger;
    cluster.await("the savepoint", () -> cluster.get(path).has("operation"));
    cluster.awaitJob(Site.NAME, "FINISHED");
    return cluster.get(path).requiredAt("/operation/location").asText();
  }

  private void sendToAll(String time) throws Exception {
    for (String topic : List.of("first", "second", "clicks")) {
      send(topic, time);
    }
  }

  private void send(String topic, String time) throws Exception {
    if (!sent.containsKey(topic)) {
      site.broker().createTopic("in." + topic, 1);
    }
    List<Long> values = sent.computeIfAbsent(topic, name -> new ArrayList<>());
    try (var producer = site.broker().producer()) {
      for (int i = 0; i < BATCH; i++) {
        long n = values.size();
        values.add(n);
        var event = Map.of("id", "k" + n % KEYS, "n", n, "at", "2021-03-02T" + time + ":00Z");
        producer.send(new ProducerRecord<>("in." + topic, Json.write(event))).get();
      }
    }
  }

  private void awaitAll() {
    awaitRead("shop.first", "first");
    awaitRead("shop.second", "second");
    awaitRead("web.hourly", "clicks");
  }

  private void awaitRead(String table, String topic) {
    cluster.await(table + " to catch up", () -> site.committed(table) == sent.get(topic).size());
  }

  private List<String> stoppedTables() {
    return cluster
        .scrape()
        .lines()
        .filter(line -> line.matches("\\w+_tableStopped\\{.*} 1\\.0"))
        .map(line -> line.replaceFirst(".*[{,]table=\"([^\"]*)\".*", "$1").replace('_', '.'))
        .toList();
  }

  private List<Long> column(String table, String name) {
    return Json.lines(site.tidewater("scan", "--table", table).ok().out()).stream()
        .map(row -> row.get(name).asLong())
        .sorted()
        .toList();
  }

  /** The last value of each key, but for the one that is erased. */
  private static List<Long> newest(List<Long> values) {
    Map<Long, Long> byKey = new HashMap<>();
    values.forEach(n -> byKey.put(n % KEYS, n));
    byKey.remove(ERASED);
    return byKey.values().stream().sorted().toList();
  }
}
