package io.tidewater.cli.order;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.testing.support.connector.ConnectorModel;
import io.tidewater.testing.support.connector.Database;
import io.tidewater.testing.support.connector.Sent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The model drives a job on a topic that the broker compacts, through kills and lost state. */
@Tag("slow")
class ModelJobTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int KILLS = Integer.getInteger("kills", 1);
  private static final int STEPS = 25;

  @RegisterExtension
  static final TestBroker BROKER = new TestBroker(Map.of("log.cleaner.backoff.ms", "100"));

  @TempDir Path directory;

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"MYSQL", "POSTGRES"})
  void soItDoesForTheOtherDatabases(Database database) throws Exception {
    theTableEqualsTheModels(database);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "POSTGRES"})
  void theTableEqualsTheModels(Database database) throws Exception {
    System.out.println("ModelJobTest: -Dseed=" + SEED);
    Random random = new Random(SEED + database.name().hashCode());
    var model = new ConnectorModel(database, ConnectorModel.Stretches.WITHIN_A_LOG, random);
    String topic =
        BROKER.newTopic(
            2,
            Map.of(
                "cleanup.policy", "compact",
                "segment.ms", "500",
                "min.cleanable.dirty.ratio", "0"));
    try (var pipeline = new TestPipeline(BROKER, directory, topic)) {
      pipeline
          .withSource("format", "debezium-json")
          .with("columns", "{id: int, v: string}")
          .without("event-time")
          .with("upsert", "{key: id}");

      for (int kill = 0; kill < KILLS; kill++) {
        runAndKill(pipeline, model, 1 + random.nextInt(2));
        if (random.nextBoolean()) {
          loseState(pipeline);
        }
      }
      send(pipeline, model);
      pipeline.catchUp();
      loseState(pipeline);
      sendUntilCompactionOvertakes(pipeline, model);
      pipeline.catchUp("--parallelism", 2);

      assertThat(pipeline.cells("id v"))
          .containsExactlyInAnyOrderElementsOf(
              model.rows().entrySet().stream()
                  .map(row -> row.getKey() + " " + row.getValue())
                  .toList());
      assertThat(pipeline.count("dead")).isZero();
      pipeline.command("audit").exits(0);
    }
  }

  /** The kill comes while records that it has read are not committed yet. */
  private void runAndKill(TestPipeline pipeline, ConnectorModel model, int parallelism)
      throws IOException {
    long before = pipeline.count("read");
    send(pipeline, model);
    Object[] arguments = pipeline.arguments("run", "--parallelism", parallelism);
    try (CliProcess run =
        pipeline.cli().spawnWith(List.of(), List.of("-Djava.io.tmpdir=" + directory), arguments)) {
      await().atMost(PATIENCE).until(() -> !run.isAlive() || pipeline.count("read") > before);
      send(pipeline, model);
      assertThat(run.isAlive()).isTrue();
      run.kill();
    }
  }

  private static void loseState(TestPipeline pipeline) throws IOException {
    FileUtils.deleteDirectory(pipeline.cli().home().resolve("checkpoints").toFile());
  }

  private static void sendUntilCompactionOvertakes(TestPipeline pipeline, ConnectorModel model) {
    long committed = pipeline.status().at("/offsets/" + pipeline.name() + "/0").asLong();
    // The broker cleans a segment once a later record has closed it.
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(600))
        .until(
            () -> {
              send(pipeline, model);
              long next = committed;
              for (var record : BROKER.read(pipeline.name())) {
                if (record.partition() == 0
                    && record.offset() >= next
                    && record.offset() != next++) {
                  return true;
                }
              }
              return false;
            });
  }

  private static void send(TestPipeline pipeline, ConnectorModel model) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int step = 0; step < STEPS; step++) {
      for (Sent sent : model.step()) {
        String envelope = sent.envelope();
        records.add(
            new ProducerRecord<>(
                pipeline.name(),
                sent.key().getBytes(UTF_8),
                envelope == null ? null : envelope.getBytes(UTF_8)));
      }
    }
    pipeline.send(records);
  }
}
