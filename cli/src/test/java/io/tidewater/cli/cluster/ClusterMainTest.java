package io.tidewater.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.cluster.ClusterMain;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar's main class, which outside a cluster runs its job in this process. */
@Timeout(180)
@Tag("slow")
class ClusterMainTest {
  private static final String DAY = "2021-03-02T";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  private TestPipeline pipeline;

  @BeforeEach
  void namePipelinesCatalog() {
    pipeline = new TestPipeline(BROKER, directory, 2);
    pipeline
        .with("catalog", Json.text(pipeline.catalogProperties()))
        .with("event-time", "{column: at, out-of-orderness: 0s}")
        .with("flink", "{rest.bind-address: 127.0.0.1, restart-strategy.type: none}");
  }

  @AfterEach
  void close() {
    pipeline.close();
  }

  @Test
  void eachJobFinishesOnceItHasCaughtUp() throws Exception {
    pipeline.with("late", "{policy: hold}").with("unknown-fields", "reject");
    send(0, "a 1 10:00", "b 1 10:30");
    send(1, "c 1 10:30");
    submit("run", "--until-caught-up", "--parallelism", "3");
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo(DAY + "10:30:00Z");

    send(0, "a 2 10:10", "b 2 10:40");
    pipeline.send(
        1, "{\"id\": \"d\", \"revision\": 1, \"at\": \"%s10:40:00Z\", \"new\": 1}".formatted(DAY));
    submit("run", "--until-caught-up", "--from-table", "--no-maintain");
    assertThat(rows("id", "revision")).containsExactly("a 1", "b 2", "c 1");

    assertRefused(
        "sends late events to the repair topic", "run", "--until-caught-up", "--no-repair");
    pipeline.without("late");
    assertRefused("an earlier run await repair (1)", "run", "--until-caught-up", "--no-repair");

    submit("repair", "--until-caught-up", "--parallelism", "2");
    submit("run", "--until-caught-up", "--no-maintain", "--no-repair");
    pipeline.with("unknown-fields", "ignore");
    submit("replay", "--until-caught-up");
    submit("maintain", "--once");

    assertThat(rows("id", "revision")).containsExactly("a 2", "b 2", "c 1", "d 1");
    assertThat(pipeline.count("read")).isEqualTo(6);
    assertThat(pipeline.table().currentSnapshot().summary())
        .containsEntry("total-delete-files", "0");
  }

  @Test
  void theEndOfAJobClosesNoWindowUnlessItIsADrain() throws Exception {
    pipeline
        .appending()
        .with("job", "rollup")
        .with("rollup", "{window: {tumbling: 1h}, aggregates: {n: count()}}");
    send(0, "a 1 10:00", "a 1 11:10");
    send(1, "a 1 11:10");
    submit("run", "--until-caught-up", "--parallelism", "2");
    assertThat(rows("window_start", "n")).containsExactly(DAY + "10:00:00Z 1");

    send(0, "a 1 10:20", "a 1 11:20");
    submit("run", "--drain");
    submit("repair", "--until-caught-up");

    assertThat(rows("window_start", "n")).containsExactly(DAY + "10:00:00Z 2", DAY + "11:00:00Z 3");
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo(DAY + "12:00:00Z");
  }

  @Test
  void aRollupIsBackfilledAndRestated() throws Exception {
    pipeline.appending().with("table", "{name: shop.archive}");
    send(0, "old 7 08:00");
    submit("run", "--until-caught-up");
    String rollup = "{window: {tumbling: 1h}, aggregates: {n: %s(revision)}}";
    pipeline
        .withTable("")
        .withSource("start", "{offsets: {%s: {0: 1, 1: 0}}}".formatted(pipeline.name()))
        .with("job", "rollup")
        .with("rollup", rollup.formatted("count"));
    send(0, "a 5 10:00");
    submit("run", "--drain");

    assertThatThrownBy(() -> submit("backfill", "--source-table", "shop.absent", "--request", 1))
        .hasMessageContaining("shop.absent");
    submit("backfill", "--source-table", "shop.archive", "--request", 1);
    assertRefused("Give another id", "backfill", "--source-table", "shop.other", "--request", 1);
    assertThat(pipeline.cells("n")).containsExactly("1", "1");
    pipeline.with("rollup", rollup.formatted("max"));
    Object[] restatement = {"--from", DAY + "08:00:00Z", "--to", DAY + "09:00:00Z", "--request", 1};
    submit("restate", restatement);
    assertThat(pipeline.cells("n")).containsExactlyInAnyOrder("7", "1");

    // As after a rollback of the release, which brings an older file back too.
    pipeline.with("rollup", rollup.formatted("count"));
    submit("restate", restatement);
    pipeline.with("rollup", rollup.formatted("max"));
    assertThat(pipeline.cells("n")).containsExactlyInAnyOrder("7", "1");
  }

  @Test
  void aReplayIsDoneOnceForEachRequest() throws Exception {
    String withField = "{\"id\": \"%s\", \"revision\": 1, \"at\": \"%s10:00:00Z\", \"new\": 1}";
    pipeline.with("unknown-fields", "reject").send(0, withField.formatted("a", DAY));
    submit("run", "--until-caught-up", "--no-maintain", "--no-repair");
    submit("replay", "--request", "first");

    pipeline.with("unknown-fields", "ignore");
    submit("replay", "--request", "first");
    assertThat(rows("id", "revision")).isEmpty();
    submit("replay", "--request", "second");
    assertThat(rows("id", "revision")).containsExactly("a 1");
  }

  @Test
  void whatCannotRunIsRefusedWithItsReasonAlone() {
    assertRefused("not both", "run", "--from-table", "--from-savepoint", "x");
    assertRefused("maximum is 720", "run", "--parallelism", "721");
    assertRefused("Unknown option: '--once'", "run", "--once");
    assertRefused("Expected: erase PIPELINE", "erase", "--column", "id", "--value", "Ann", "Smith");

    pipeline.withSource("topics", "[absent]");
    assertRefused("Topic absent does not exist", "run");
    pipeline.withSource("brokers", "''");
    assertRefused("no source.brokers", "repair");
    pipeline.with("catalog", "{type: hadoop, warehouse: tables}");
    assertRefused("catalog.warehouse is a relative path", "maintain", "--home", directory);
    pipeline.without("catalog");
    assertRefused("no local catalog", "maintain");
  }

  @Test
  void aViewHasNoneOfTheJobsForKafka() throws Exception {
    Path view =
        Files.writeString(
            directory.resolve("view.yaml"),
            """
            name: ids
            job: view
            view: {query: SELECT id FROM shop.orders}
            table: {name: shop.ids}
            catalog: %s
            flink: {rest.bind-address: 127.0.0.1}
            """
                .formatted(Json.text(pipeline.catalogProperties())));
    Map.of(
            "repair", "`repair` does not apply to a view",
            "replay --request 1", "`replay` does not apply to a view",
            "erase --column id --value a", "`erase` does not apply to a view",
            "backfill --source-table shop.old", "`backfill` does not apply to a view",
            "restate --from 2021-03-02T00:00:00Z --to 2021-03-03T00:00:00Z",
                "`restate` does not apply to a view",
            "audit", "does not exist yet",
            "run --drain", "not for a view")
        .forEach(
            (job, reason) ->
                assertThatThrownBy(() -> submitFile(view, job))
                    .hasMessageContaining(reason)
                    .satisfies(refusal -> assertThat(refusal.getStackTrace()).isEmpty()));
  }

  @Test
  void aClientDoesNotWaitForASchemaRegistryThatIsDown() throws IOException {
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(503, -1);
          exchange.close();
        });
    registry.start();
    try {
      String url = "http://127.0.0.1:" + registry.getAddress().getPort();
      pipeline.without("columns");
      pipeline
          .withSource("format", "avro")
          .withSource("schema-registry", Json.text(Map.of("url", url)));
      pipeline.send(0, "\0\0\0\0\1a record of schema 1");

      assertRefused("registry", "run", "--until-caught-up");
    } finally {
      registry.stop(0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"upsert", "rollup"})
  void noJobGraphHoldsASecret(String job) throws IOException {
    if (job.equals("rollup")) {
      pipeline
          .appending()
          .with("job", job)
          .with("rollup", "{window: {session: 1h}, aggregates: {n: count()}, dedupe-by: id}");
    }
    withSecrets("${file:%s}".formatted(Files.writeString(directory.resolve("secret"), "hunter2")));
    assertThat(jobGraphs())
        .allMatch(graph -> graph.contains(directory + "/secret"))
        .noneMatch(graph -> graph.contains("hunter2"));

    withSecrets("hunter2");
    assertRefused("catalog.token has a secret written in the file", "run");
  }

  private void withSecrets(String secret) {
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("token", secret);
    pipeline
        .with("catalog", Json.text(catalog))
        .withSource("format", "avro")
        .withSource("properties", Json.text(Map.of("ssl.key.password", secret)))
        .withSource(
            "schema-registry",
            Json.text(Map.of("url", "http://127.0.0.1:1", "username", "me", "password", secret)));
  }

  private List<String> jobGraphs() throws IOException {
    Pipeline read = PipelineFile.readForCluster(pipeline.file()).pipeline();
    var options =
        new RunOptions(
            OnMissing.STOP, null, RunOptions.AtPause.WAIT, RunOptions.OpenWindows.KEEP, null);
    var upkeep = new MaintainOptions(Effort.STEADY);
    List<String> graphs = new ArrayList<>();
    for (FlinkJob job :
        List.of(
            Jobs.live(read, options),
            Jobs.repair(read, options),
            Jobs.replay(read, options),
            Jobs.maintain(read, upkeep))) {
      var environment = new StreamExecutionEnvironment(FlinkSettings.of(read, new Configuration()));
      Jobs.upkeep(read, upkeep).addBeside(job.addTo(environment), "Upkeep");
      graphs.add(
          new String(
              InstantiationUtil.serializeObject(environment.getStreamGraph().getJobGraph()),
              UTF_8));
    }
    return graphs;
  }

  private void assertRefused(String reason, String job, Object... options) {
    assertThatThrownBy(() -> submit(job, options))
        .hasMessageContaining(reason)
        .hasMessageNotContaining("Smith")
        .satisfies(refusal -> assertThat(refusal.getStackTrace()).isEmpty());
  }

  private void submit(String job, Object... options) throws Exception {
    ClusterMain.main(
        Stream.of(pipeline.arguments(job, options)).map(String::valueOf).toArray(String[]::new));
  }

  private static void submitFile(Path file, String job) throws Exception {
    ClusterMain.main(
        Stream.concat(Stream.of(job.split(" ", -1)), Stream.of(file.toString()))
            .toArray(String[]::new));
  }

  /** Sends events such as {@code a 1 10:05}. */
  private void send(int partition, String... events) {
    pipeline.send(
        partition,
        Stream.of(events)
            .map(event -> event.split(" ", -1))
            .map(
                event ->
                    Json.text(
                        Map.of(
                            "id",
                            event[0],
                            "revision",
                            Integer.valueOf(event[1]),
                            "at",
                            DAY + event[2] + ":00Z")))
            .toArray(String[]::new));
  }

  private List<String> rows(String one, String other) {
    return pipeline.rows().stream()
        .map(row -> row.required(one).asText() + " " + row.required(other).asText())
        .sorted()
        .toList();
  }
}
