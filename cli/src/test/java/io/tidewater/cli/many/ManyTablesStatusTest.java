package io.tidewater.cli.many;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.health.watch.StreamWatch;
import io.tidewater.jobs.health.watch.TableWatch;
import io.tidewater.jobs.maintain.Maintenance;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the status, the terminal and the metrics say of many tables. */
@Tag("slow")
class ManyTablesStatusTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String COMMON =
      """
      job: ingest
      event-time: {column: at, out-of-orderness: 0s}
      columns: {id: string, at: timestamptz}
      """;
  private static final String LONE =
      COMMON
          + """
      source: {topics: [NAME.old], brokers: BROKERS}
      table: {name: shop.old}
      """;
  private static final String MANY =
      COMMON
          + """
      source: {topics: [NAME, NAME.db, NAME.old, NAME.late], brokers: BROKERS}
      tables:
        - {topics: [NAME], table: {name: 'web.{field:type}'}}
        - {topics: [NAME.old], table: {name: shop.old}}
        - {topics: [NAME.late], table: {name: shop.late}}
        - topics: [NAME]
          job: history
          when: {field: type, equals: view}
          history: {key: [id]}
          table: {name: shop.views}
        - topics: [NAME]
          job: rollup
          when: {field: type, equals: click}
          rollup: {window: {tumbling: 1h}, aggregates: {clicks: count()}}
          table: {name: shop.hourly}
        - topics: [NAME.db]
          job: upsert
          source: {format: debezium-json, on-truncate: TRUNCATE}
          upsert: {key: [id]}
          table: {name: shop.stock}
      """;

  @TempDir private Path directory;
  private ManyTables many;

  @BeforeEach
  void open() {
    many = new ManyTables(BROKER, directory);
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void aStoppedTableIsNamedAndHoldsTheConsistentSetBackUntilItIsMended() throws Exception {
    Stream.of("NAME", "NAME.db", "NAME.old").forEach(topic -> many.createTopic(topic, 1));
    many.send("NAME.old", 0, event("x", "a"));
    many.write(LONE);
    many.tryToCatchUp().exits(0);
    many.write(MANY.replace("TRUNCATE", "stop"));
    many.send("NAME", 0, event("click", "a"), event("view", "b"), event("../x", "c"));
    many.send("NAME.db", 0, change("c", 1, "{'id':'a','at':'2026-03-02T10:00:00Z'}"));

    Map<String, Long> level = runUntilATableStops();

    JsonNode stopped = status();
    assertThat(states(stopped))
        .containsEntry("shop.stock", "stopped")
        .containsEntry("web.click", "active");
    assertThat(tableIn(stopped, "shop.stock").at("/stops/0/reason").asText())
        .contains("source.on-truncate");
    // Before its stop, the table may still have committed a later watermark.
    assertThat(
            SnapshotUtil.isAncestorOf(
                many.table("shop.stock"),
                snapshotsIn(stopped).get("shop.stock"),
                level.get("shop.stock")))
        .isTrue();
    assertThat(idsAt(stopped, "shop.stock")).containsExactly("a");
    assertThat(idsAt(stopped, "web.click")).containsExactly("a");
    assertThat(stopped.at("/unrouted_dead_letters").toString())
        .isEqualTo("{\"count\":1,\"exact\":true}");
    assertThat(stopped.get("warnings").findValuesAsText("table"))
        .containsExactly("null", "shop.stock");
    assertThat(many.command("status", "--fail-on-warning").exits(1).out())
        .containsPattern("(?m)^shop.stock +stopped +1 +0 +0 +1 ")
        .contains(
            "Warning    shop.stock: The live job stopped writing it at",
            "later commits are not in all tables");
    assertThat(many.command("status", "--table", "shop.stock", "--fail-on-warning").exits(1).out())
        .startsWith("Table      shop.stock")
        .contains("restart `tidewater run`");
    JsonNode one =
        Json.parse(
            many.command("status", "--table", "shop.old", "--json", "--fail-on-warning")
                .exits(0)
                .out());
    assertThat(one.get("counts")).isEqualTo(tableIn(stopped, "shop.old").get("counts"));

    TableSet set = setOf(many.write(MANY.replace("TRUNCATE", "ignore")));
    assertThatMetricsAreByTable(set);
    assertThat(many.tryToCatchUp().exits(0).err()).doesNotContain("stopped");
    JsonNode mended = status();
    assertThat(states(mended).values()).containsOnly("active");
    assertThat(snapshotsIn(mended)).isEqualTo(currentSnapshots(mended));

    assertThatTheSetOutlastsMaintenance(set);
    many.table("shop.late").newAppend().set("tidewater.progress.version", "99").commit();
    JsonNode damaged = status();
    assertThat(states(damaged))
        .containsEntry("shop.late", "unreadable")
        .containsEntry("shop.old", "active");
    assertThat(damaged.get("no_consistent_set").asText()).contains("shop.late");
  }

  @Test
  void whatHasNoTableToCarryANoteIsWorkedOutWithoutAJob() {
    many.write(
        """
        job: upsert
        source: {topic-pattern: 'NAME\\.in\\.(.+)', brokers: BROKERS, format: debezium-json}
        columns: {id: string}
        table: {name: 'm.{1}'}
        tables:
          - {topics: [NAME.in.fixed], upsert: {key: [id]}, table: {name: shop.fixed}}
          - {topics: [NAME.in.misfit], upsert: {key: [id]}, table: {name: shop.misfit}}
          - {topics: [NAME.in.absent], upsert: {key: [id]}, table: {name: shop.absent}}
        """);
    Stream.of("keyless", "garbled", "empty", "fixed", "misfit", "a_tombstones")
        .forEach(topic -> many.createTopic("NAME.in." + topic, 1));
    many.send("NAME.in.keyless", 0, change("c", 1, "{'id':'a'}"));
    many.send("NAME.in.garbled", 0, change("ann@example.com", 1, "{'id':'a'}"));
    ((SupportsNamespaces) many.catalog()).createNamespace(Namespace.of("shop"));
    many.catalog()
        .createTable(
            TableIdentifier.of("shop", "misfit"),
            new Schema(Types.NestedField.required(1, "id", Types.BooleanType.get())));

    JsonNode status = status();

    assertThat(states(status))
        .isEqualTo(
            Map.of(
                "m.keyless",
                "stopped",
                "m.garbled",
                "stopped",
                "m.empty",
                "waiting",
                "shop.fixed",
                "missing",
                "shop.misfit",
                "stopped",
                "shop.absent",
                "waiting"));
    assertThat(tableIn(status, "m.keyless").at("/stops/0/reason").asText())
        .contains("has no Kafka key");
    assertThat(status.toString()).doesNotContain("ann@");
    assertThat(status.at("/refused/0/topics/0").asText()).endsWith("a_tombstones");
    assertThat(status.get("warnings")).hasSize(5);
    assertThat(status.get("consistent_set").isNull()).isTrue();
    assertThat(many.command("status", "--fail-on-warning").exits(1).err()).contains("5 warnings");
    assertThat(many.command("status", "--table", "m.keyless").exits(0).out())
        .contains("has no Kafka key");
    assertThat(many.command("status", "--brief").exits(0).out()).contains("shop.fixed");
    assertThat(many.catalog().listTables(Namespace.of("shop"))).hasSize(1);
  }

  /** Returns the snapshots at which all tables were level before that. */
  private Map<String, Long> runUntilATableStops() {
    try (BackgroundCommand run = many.start("run", "--no-maintain")) {
      run.awaitNote("Table shop.late has stopped, and the others go on: Topic");
      many.createTopic("NAME.late", 1);
      run.awaitNote("Table shop.late has started again.");
      many.send("NAME.late", 0, event("x", "a"));
      run.awaitThat(
          "all have their rows",
          () ->
              Stream.of(
                      "shop.late",
                      "shop.stock",
                      "shop.views",
                      "shop.hourly",
                      "web.click",
                      "web.view")
                  .allMatch(table -> many.count(table, "accepted") == 1));
      Map<String, Long> level = new HashMap<>();
      run.awaitThat(
          "all are level",
          () -> {
            JsonNode status = status("--brief");
            level.putAll(snapshotsIn(status));
            return status.at("/consistent_set/newest").asBoolean()
                && snapshotsIn(status).size() == 7;
          });
      many.send("NAME.db", 0, change("t", 2, "null"));
      run.awaitNote("Table shop.stock has stopped");
      many.send("NAME", 0, event("click", "d"));
      run.awaitThat("the others go on", () -> many.count("web.click", "accepted") == 2);
      assertThat(run.stop().exits(0).err().strip())
          .endsWith("1 table has stopped: shop.stock. See `tidewater status`.");
      return level;
    }
  }

  private void assertThatMetricsAreByTable(TableSet set) throws Exception {
    Map<String, Gauge<?>> gauges = new HashMap<>();
    many.send("NAME", 0, event("view", "e"));
    for (BackgroundWork watch : List.of(new StreamWatch(set), new TableWatch(set))) {
      try (BackgroundWork.Rounds rounds =
          InstantiationUtil.clone(watch).open(new Group("", gauges))) {
        rounds.next();
      }
    }
    Map<String, Object> values = new HashMap<>();
    gauges.forEach((name, gauge) -> values.put(name, gauge.getValue()));
    assertThat(values)
        .contains(
            entry("table=web.click totalAccepted", 2L),
            entry("table=web.click consumerLag", 1L),
            entry("table=web.click commitDelayMillis", 60_000L),
            entry("table=shop.stock consumerLag", 1L),
            entry("table=shop.old consumerLag", 0L),
            entry("table=shop.old commitDelayMillis", 0L),
            entry("table=shop.old check=diverged publishCheckFailed", 0))
        .containsKeys(
            "table=web.view consumerLagMillis",
            "table=shop.old dataFiles",
            "table=shop.hourly_events snapshots");
  }

  private void assertThatTheSetOutlastsMaintenance(TableSet set) throws InterruptedException {
    for (TableRoute route : TableInventory.find(set, many.catalog())) {
      many.table(route.table())
          .updateProperties()
          .set("history.expire.max-snapshot-age-ms", "1")
          .commit();
      new Maintenance(set.fileOf(route).pipeline(), many.catalog(), directory)
          .round(Effort.THOROUGH, outcome -> {});
    }
    JsonNode status = status("--brief");
    assertThat(many.table("web.click").snapshots())
        .extracting(Snapshot::operation)
        .containsOnly("replace");
    assertThat(snapshotsIn(status)).isEqualTo(currentSnapshots(status));
    assertThat(idsAt(status, "web.click")).containsExactly("a", "d");
  }

  private TableSet setOf(Path file) {
    return ((TableSet) PipelineDefinition.read(file, Map.of()))
        .withCatalog(Home.open(many.cli().home()).catalog());
  }

  private JsonNode status(String... options) {
    return Json.parse(
        many.command("status", Stream.concat(Stream.of("--json"), Stream.of(options)).toArray())
            .exits(0)
            .out());
  }

  private List<String> idsAt(JsonNode status, String table) {
    List<String> ids = new ArrayList<>();
    IcebergGenerics.read(many.table(table))
        .useSnapshot(status.at("/consistent_set/snapshots").required(table).asLong())
        .build()
        .forEach(row -> ids.add(String.valueOf(row.getField("id"))));
    return ids.stream().sorted().toList();
  }

  private static JsonNode tableIn(JsonNode status, String name) {
    return status
        .get("tables")
        .valueStream()
        .filter(table -> table.get("table").asText().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static Map<String, String> states(JsonNode status) {
    return status
        .get("tables")
        .valueStream()
        .collect(
            Collectors.toMap(
                table -> table.get("table").asText(), table -> table.get("state").asText()));
  }

  private static Map<String, Long> currentSnapshots(JsonNode status) {
    return status
        .get("tables")
        .valueStream()
        .collect(
            Collectors.toMap(
                table -> table.get("table").asText(), table -> table.get("snapshot_id").asLong()));
  }

  private static Map<String, Long> snapshotsIn(JsonNode status) {
    return status
        .at("/consistent_set/snapshots")
        .propertyStream()
        .collect(Collectors.toMap(Map.Entry::getKey, table -> table.getValue().asLong()));
  }

  private static String event(String type, String id) {
    return "{'type':'%s','id':'%s','at':'2026-03-02T10:00:00Z'}".formatted(type, id);
  }

  private static String change(String op, long position, String row) {
    return "{'op':'%s','after':%s,'source':{'connector':'postgresql','table':'t','lsn':%d,'ts_ms':1772445600000}}"
        .formatted(op, row, position);
  }

  /** Keeps each gauge under its labels and its name. */
  private static final class Group extends UnregisteredMetricsGroup {
    private final String labels;
    private final Map<String, Gauge<?>> gauges;

    Group(String labels, Map<String, Gauge<?>> gauges) {
      this.labels = labels;
      this.gauges = gauges;
    }

    @Override
    public MetricGroup addGroup(String key, String value) {
      return new Group(labels + key + "=" + value + " ", gauges);
    }

    @Override
    public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
      assertThat(gauges.put(labels + name, gauge)).as("an earlier %s", name).isNull();
      return gauge;
    }
  }
}
