package io.tidewater.cli.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.progress.TableProgress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code run} and {@code maintain} in a process each, for {@code -Dcommits} commits of the stream.
 */
@Tag("soak")
class SoakTest {
  private static final int COMMITS = Integer.getInteger("commits", 1_000);
  private static final List<String> HEAP =
      List.of("-Xms512m", "-Xmx1g", "-XX:MarkSweepDeadRatio=0");

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  private long seenSequence;
  private int rewrites;
  private int rewritesCarryingDeletes;

  @Test
  void theTableStaysRightAndItsCostsLevelOff() throws Exception {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("SoakTest: -Dseed=" + seed);
    Path probed = directory.resolve("readings");
    List<String> probing = new ArrayList<>(HEAP);
    probing.add("-D" + WriterProbe.FILE_PROPERTY + "=" + probed);
    try (var pipeline =
            new TestPipeline(BROKER, directory, Churn.PARTITIONS)
                .withTable("format-version: 3")
                .with("checkpoint-interval", "100ms")
                .with("maintenance", "{keep-snapshots: 20s, interval: 2s}")
                .with("flink", WriterProbe.FLINK_OPTIONS);
        var churn = new Churn(pipeline, seed);
        CliProcess run =
            pipeline
                .cli()
                .spawnWith(
                    List.of(),
                    probing,
                    pipeline.arguments("run", "--no-maintain", "--parallelism", 2))) {
      run.awaitNote("Running");
      try (CliProcess maintain =
          pipeline.cli().spawnWith(List.of(), HEAP, pipeline.arguments("maintain"))) {
        await()
            .atMost(Duration.ofMinutes(2))
            .pollInterval(Duration.ofSeconds(1))
            .until(() -> pipeline.count("accepted") > 0);
        churn.start();
        Readings readings = watch(pipeline, () -> run.isAlive() && maintain.isAlive());
        int sent = churn.stop();
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> !run.isAlive() || pipeline.count("read") == sent);
        maintain.stop();
        run.stop();
        Outcome streamed = run.outcome();
        Outcome maintained = maintain.outcome();
        assertThat(streamed.exits(0).err()).doesNotContain("Restarting");
        maintained.exits(0);
        readings.addFrom(probed);
        System.out.printf(
            Locale.ROOT,
            "%,d records, %,d commits, %d compactions, of which %d carried deletes over%n%s",
            sent,
            commits(pipeline.table()),
            rewrites,
            rewritesCarryingDeletes,
            readings.table());

        assertThat(commits(pipeline.table())).isGreaterThanOrEqualTo(COMMITS);
        Map<String, Long> rows =
            pipeline.rows().stream()
                .collect(
                    Collectors.toMap(
                        row -> row.required("id").asText(),
                        row -> row.required("revision").asLong()));
        assertThat(rows).isEqualTo(churn.oracle());
        assertThat(rewritesCarryingDeletes).isPositive();
        assertThat(maintained.out() + maintained.err())
            .contains("rewrote", "expired")
            .doesNotContain("threw", "failed");
        assertThat(Figure.values())
            .allSatisfy(
                figure ->
                    assertThat((double) readings.median(figure, 3))
                        .as("%s in the last quarter", figure)
                        .isLessThanOrEqualTo(figure.allowedGrowth * readings.median(figure, 1)));
      }
    }
  }

  private Readings watch(TestPipeline pipeline, BooleanSupplier bothLive) {
    Readings readings = new Readings();
    Table table = pipeline.table();
    Table tombstones =
        pipeline.catalog().loadTable(TableIdentifier.parse(TestPipeline.TABLE + "_tombstones"));
    for (int quarter = 1; quarter <= Readings.QUARTERS; quarter++) {
      long end = (long) COMMITS * quarter / Readings.QUARTERS;
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofSeconds(1))
          .atMost(Duration.ofSeconds(COMMITS))
          .until(
              () -> {
                table.refresh();
                tombstones.refresh();
                readings.take(table, tombstones);
                countRewrites(table);
                return commits(table) >= end || !bothLive.getAsBoolean();
              });
      readings.endQuarter();
      System.out.println("SoakTest: " + commits(table) + " commits");
    }
    return readings;
  }

  private void countRewrites(Table table) {
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.sequenceNumber() > seenSequence
          && snapshot.operation().equals(DataOperations.REPLACE)
          && snapshot.summary().containsKey(SnapshotSummary.ADDED_FILES_PROP)) {
        rewrites++;
        if (snapshot.summary().containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP)) {
          rewritesCarryingDeletes++;
        }
      }
    }
    seenSequence = table.currentSnapshot().sequenceNumber();
  }

  private static long commits(Table table) {
    return TableProgress.of(table, "live").batch().number();
  }
}
