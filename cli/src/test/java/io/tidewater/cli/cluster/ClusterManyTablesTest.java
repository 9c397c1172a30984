package io.tidewater.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.cluster.ClusterMain;
import io.tidewater.jobs.launch.SideTopicJob;
import io.tidewater.jobs.maintain.MaintainJob;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.MaintenanceRounds;
import io.tidewater.jobs.many.ManyTablesJob;
import io.tidewater.jobs.many.RouteOptions;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The jar's main class on a file with many tables. Outside a cluster, it runs its job in this
 * process.
 */
@Timeout(180)
@Tag("slow")
class ClusterManyTablesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String FILE =
      """
      job: upsert
      source: {topic-pattern: 'NAME\\.in\\.(.+)', brokers: BROKERS}
      event-time: {column: at, out-of-orderness: 0s}
      columns: {id: string, n: long, at: timestamptz}
      upsert: {key: [id], order-by: [n]}
      table: {name: 'db.{1}'}
      flink: {rest.bind-address: 127.0.0.1, restart-strategy.type: none}
      """;
  private static final String ROLLUP =
      """
      tables:
        - job: rollup
          topics: [NAME.in.clicks]
          rollup: {window: {tumbling: 1h}, aggregates: {total: %s(n)}}
          table: {name: web.hourly}
      """;

  @TempDir Path directory;
  private ManyTables many;
  private Path file;

  @BeforeEach
  void open() {
    many = new ManyTables(BROKER, directory);
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void everyJobServesAllTablesOrTheOneThatIsNamed() throws Exception {
    write("late: {policy: hold}\nunknown-fields: reject\n" + ROLLUP.formatted("min"));
    for (String topic : List.of("a", "b", "clicks")) {
      many.createTopic("NAME.in." + topic, 1);
    }
    many.send(
        "NAME.in.a", 0, event("x", 1, "10:00"), event("y", 1, "10:00").replace("}", ",'new':1}"));
    many.send("NAME.in.b", 0, event("x", 1, "10:00"), event("late", 1, "09:00"));
    many.send(
        "NAME.in.clicks",
        0,
        event("x", 2, "10:00"),
        event("y", 3, "10:10"),
        event("z", 1, "11:00"));
    assertRefused("sends late events to the repair topic", "run", "--no-repair");
    submit("run", "--until-caught-up");
    write("unknown-fields: reject\n");
    assertRefused("await repair (1) in table db.b", "run", "--no-repair");

    write("unknown-fields: reject\n" + ROLLUP.formatted("min"));
    submit("repair", "--until-caught-up");
    submit("replay", "--request", "first");
    write(ROLLUP.formatted("min"));
    submit("replay", "--request", "first");
    assertThat(many.cells("db.a", "id")).containsExactly("x");
    submit("replay", "--request", "second", "--table", "db.b");
    assertThat(many.cells("db.a", "id")).containsExactly("x");
    submit("replay", "--request", "second");
    submit("maintain", "--once");
    assertThat(many.cells("db.a", "id")).containsExactly("x", "y");
    assertThat(many.cells("db.b", "id")).containsExactly("late", "x");
    assertThat(many.table("db.b").currentSnapshot().summary())
        .containsEntry("total-data-files", "1");
    submit("audit");

    assertRefused("choose one with --table", "backfill", "--source-table", "db.a");
    submit("backfill", "--source-table", "db.a", "--table", "db.b");
    assertThat(many.cells("db.b", "id")).containsExactly("late", "x", "y");
    write(ROLLUP.formatted("max"));
    submit(
        "restate",
        "--table",
        "web.hourly",
        "--from",
        "2021-03-02T10:00:00Z",
        "--to",
        "2021-03-02T11:00:00Z");
    assertThat(many.cells("web.hourly", "total")).containsExactly("3");

    many.table("db.a").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertRefused("A table differs from Kafka", "audit", "--table", "db.a");
    assertRefused(
        "--table must name", "erase", "--column", "id", "--value", "x", "--table", "db.c");
  }

  @Test
  void noJobGraphHoldsASecret() throws Exception {
    Path secret = Files.writeString(directory.resolve("secret"), "hunter2");
    write(ROLLUP.formatted("min"), Map.of("token", "${file:" + secret + "}"));
    String topic = many.name() + ".in.clicks";
    many.createTopic(topic, 1);
    var set = (TableSet) PipelineDefinition.readForCluster(file);
    var options =
        new RouteOptions(
            OnMissing.STOP, null, RunOptions.OpenWindows.KEEP, null, RunOptions.OnHarm.REFUSE);
    var upkeep = MaintenanceRounds.of(set, new MaintainOptions(Effort.STEADY));

    for (FlinkJob job :
        List.of(
            ManyTablesJob.live(set, Set.of(topic), options),
            ManyTablesJob.side(set, SideTopicJob.REPAIR, options, null),
            new MaintainJob(upkeep))) {
      var environment =
          new StreamExecutionEnvironment(FlinkSettings.of(set.common(), new Configuration()));
      upkeep.addBeside(job.addTo(environment), "Upkeep");
      byte[] graph = InstantiationUtil.serializeObject(environment.getStreamGraph().getJobGraph());
      assertThat(new String(graph, UTF_8)).contains(secret.toString()).doesNotContain("hunter2");
    }

    write("", Map.of("token", "hunter2"));
    assertRefused("catalog.token has a secret written in the file", "run");
  }

  private void write(String more) {
    write(more, Map.of());
  }

  private void write(String more, Map<String, String> ofCatalog) {
    Map<String, String> catalog = new HashMap<>(many.catalogProperties());
    catalog.putAll(ofCatalog);
    file = many.write(FILE + "catalog: " + Json.text(catalog) + "\n" + more);
  }

  private void assertRefused(String reason, String job, Object... options) {
    assertThatThrownBy(() -> submit(job, options)).hasMessageContaining(reason);
  }

  private void submit(String job, Object... options) throws Exception {
    ClusterMain.main(
        Stream.of(many.arguments(job, options)).map(String::valueOf).toArray(String[]::new));
  }

  private static String event(String id, long n, String time) {
    return "{'id':'%s','n':%d,'at':'2021-03-02T%s:00Z'}".formatted(id, n, time);
  }
}
