package io.tidewater.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.SnapshotSummary;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills a busy job again and again. {@code -Dseed=N} repeats a run's data and delays. */
@Tag("slow")
class KillTest {
  private static final int CHECKPOINT_MILLIS = 200;

  private enum Checkpoints {
    KEPT,
    DELETED,
    DELETED_EVERY_OTHER_TIME
  }

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void threeKillsLoseAndDoubleNothing(int format) throws Exception {
    killRepeatedly(3, Checkpoints.DELETED_EVERY_OTHER_TIME, format);
  }

  @Tag("soak")
  @Test
  void tenKillsLoseAndDoubleNothing() throws Exception {
    killRepeatedly(10, Checkpoints.KEPT, 3);
  }

  @Tag("soak")
  @Test
  void tenKillsThatTakeTheCheckpointsLoseAndDoubleNothing() throws Exception {
    killRepeatedly(10, Checkpoints.DELETED, 3);
  }

  private void killRepeatedly(int kills, Checkpoints checkpoints, int format) throws Exception {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("KillTest with checkpoints " + checkpoints + ": -Dseed=" + seed);
    Random random = new Random(seed);
    try (var pipeline = new TestPipeline(BROKER, directory, MessyStream.PARTITIONS)) {
      pipeline
          .withTable("partition-by: day(at), format-version: " + format)
          .with("checkpoint-interval", CHECKPOINT_MILLIS + "ms");
      var stream = new MessyStream(pipeline, random.nextLong());
      try (stream) {
        int parallelism = 1;
        for (int kill = 0; kill < kills; kill++) {
          parallelism = 1 + (parallelism + random.nextInt(3)) % 4;
          runAndKill(
              pipeline, parallelism, stream.sent().size(), random.nextInt(3 * CHECKPOINT_MILLIS));
          assertTableMatchesItsOffsets(pipeline, stream.sent());
          if (checkpoints == Checkpoints.DELETED
              || (checkpoints == Checkpoints.DELETED_EVERY_OTHER_TIME && kill % 2 == 1)) {
            FileUtils.deleteDirectory(pipeline.cli().home().resolve("checkpoints").toFile());
          }
        }
      }
      pipeline.catchUp("--parallelism", 2);

      List<MessyStream.Sent> sent = stream.sent();
      assertThat(pipeline.count("read"))
          .isEqualTo(BROKER.read(pipeline.name()).size())
          .isEqualTo(sent.size());
      assertTableMatchesItsOffsets(pipeline, sent);
      assertThat(pipeline.deadLetters())
          .map(
              letter ->
                  letter.get("partition")
                      + "/"
                      + letter.get("offset")
                      + " "
                      + letter.get("value").asText())
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              sent.stream()
                  .filter(MessyStream.Sent::isBad)
                  .map(bad -> bad.partition() + "/" + bad.offset() + " " + bad.value())
                  .toList());
      assertThat(TableFiles.everyDelete(pipeline.table()))
          .isNotEmpty()
          .allMatch(file -> file.content() == FileContent.POSITION_DELETES);
      assertThat(pipeline.table().snapshots())
          .allMatch(
              snapshot ->
                  "0".equals(snapshot.summary().get(SnapshotSummary.TOTAL_EQ_DELETES_PROP)));
    }
  }

  /** Kills only after a commit of records that no earlier run can have seen. */
  private void runAndKill(TestPipeline pipeline, int parallelism, int sentBefore, int delayMillis)
      throws Exception {
    List<String> options = List.of("-Djava.io.tmpdir=" + directory);
    Object[] arguments = pipeline.arguments("run", "--parallelism", parallelism);
    try (CliProcess run = pipeline.cli().spawnWith(List.of(), options, arguments)) {
      run.awaitNote("Running");
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> !run.isAlive() || pipeline.count("read") > sentBefore);
      Thread.sleep(delayMillis);
      run.kill();
      assertThat(run.outcome().exits(128 + 9).err())
          .doesNotContain("Restarting", "Maintenance failed");
    }
    assertThat(pipeline.count("read")).isGreaterThan(sentBefore);
  }

  private static void assertTableMatchesItsOffsets(
      TestPipeline pipeline, List<MessyStream.Sent> sent) {
    JsonNode status = pipeline.status();
    JsonNode offsets = status.required("offsets").required(pipeline.name());
    List<MessyStream.Sent> read =
        sent.stream()
            .filter(
                record ->
                    record.offset() < offsets.path(String.valueOf(record.partition())).asLong())
            .toList();
    List<Change> good =
        read.stream().filter(record -> !record.isBad()).map(MessyStream.Sent::change).toList();

    assertThat(Orders.sorted(pipeline.rows().stream().map(Change::ofRow).toList()))
        .isEqualTo(Orders.sorted(Change.newest(good)));
    assertThat(
            Stream.of("read", "accepted", "held", "dead", "ignored")
                .map(count -> status.required("counts").required(count).asInt()))
        .containsExactly(read.size(), good.size(), 0, read.size() - good.size(), 0);
  }
}
