package io.tidewater.testing.deployment.drill;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/** A pipeline on a session cluster, with events flowing, and the checks that follow each blow. */
final class Drill implements AutoCloseable {
  private static final String LIVE = "tidewater.progress.live.";

  final Site site;
  private final long start = System.nanoTime();
  private int parallelism = 1;

  Drill(Path folder) throws Exception {
    site = Site.start(folder);
    site.orders().flow();
  }

  FlinkCluster flink() {
    return site.cluster();
  }

  Shell shell() {
    return site.shell().with("PARALLELISM", parallelism);
  }

  void useParallelism(int tasks) {
    parallelism = tasks;
  }

  /** Runs a section of a runbook. */
  void follow(String runbook, String... section) {
    Runbook.named(runbook).run(shell(), section);
    note(runbook + ".md, " + String.join(", ", section));
  }

  /** Waits for the job to run, and returns its id. */
  String job() {
    return flink().awaitJob(Site.NAME, "RUNNING");
  }

  /** The checkpoint or savepoint that the job last started from; a missing path if none. */
  JsonNode restored() {
    return flink().get("/jobs/" + job() + "/checkpoints").at("/latest/restored");
  }

  /** Runs a runbook's Verify, whose audit must be clean up to records sent after the blow. */
  void verify(String runbook) {
    long sent = site.orders().sent();
    String report = Runbook.named(runbook).run(shell(), Runbook.VERIFY).out();
    Matcher read = Pattern.compile("Records read: ([\\d,]+)").matcher(report);
    assertThat(read.find()).as(report).isTrue();
    assertThat(Long.parseLong(read.group(1).replace(",", ""))).as(report).isGreaterThan(sent);
    assertThat(report).doesNotContain("not covered");
    note("audit is clean: " + read.group());
  }

  /** The live job's commits, oldest first. */
  private List<Map<String, String>> commits() {
    List<Map<String, String>> commits = new ArrayList<>();
    String repaired = "0";
    for (Snapshot snapshot : site.catalog().table(Site.TABLE).snapshots()) {
      String repair =
          snapshot.summary().getOrDefault("tidewater.progress.repair.batch.number", repaired);
      boolean isUpkeep = snapshot.operation().equals(DataOperations.REPLACE);
      boolean isStart =
          !commits.isEmpty() && onlyRepeats(snapshot, commits.get(commits.size() - 1));
      if (!isUpkeep && !isStart && repair.equals(repaired)) {
        commits.add(snapshot.summary());
      }
      repaired = repair;
    }
    return commits;
  }

  /** Each batch has landed once, after the one before it, and no offset has gone back. */
  void assertCommitsAreInOrder() {
    List<Map<String, String>> commits = commits();
    assertThat(commits).hasSizeGreaterThan(10);
    for (int i = 1; i < commits.size(); i++) {
      Map<String, String> before = commits.get(i - 1);
      Map<String, String> after = commits.get(i);
      assertThat(Long.parseLong(after.get(LIVE + "batch.number")))
          .as("the batch of %s, after %s", after, before)
          .isEqualTo(Long.parseLong(before.get(LIVE + "batch.number")) + 1);
      for (int partition = 0; partition < Site.PARTITIONS; partition++) {
        assertThat(offset(after, partition)).isGreaterThanOrEqualTo(offset(before, partition));
      }
    }
  }

  /** Ends the flow, and compares the table and its counts with what the producer sent. */
  void assertTableIsWhatWasSent() {
    Orders orders = site.orders();
    orders.pause();
    site.awaitCaughtUp();
    assertThat(site.scan().stream().map(Orders.Order::of))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(orders.expected());
    assertThat(site.catalog().table(Site.TABLE).properties())
        .containsEntry(LIVE + "count.read", String.valueOf(orders.sent()))
        .containsEntry(LIVE + "count.dead", String.valueOf(orders.bad()));
    note(
        "the table has the %d orders of %d records"
            .formatted(orders.expected().size(), orders.sent()));
  }

  void note(String what) {
    System.out.printf("%4d s  %s%n", Duration.ofNanos(System.nanoTime() - start).toSeconds(), what);
  }

  @Override
  public void close() {
    site.close();
  }

  /** A job that starts adds a snapshot with no file, in which the live job stays where it was. */
  private static boolean onlyRepeats(Snapshot snapshot, Map<String, String> before) {
    Map<String, String> summary = snapshot.summary();
    return snapshot.operation().equals(DataOperations.APPEND)
        && !summary.containsKey(SnapshotSummary.ADDED_FILES_PROP)
        && summary.entrySet().stream()
            .filter(entry -> entry.getKey().startsWith(LIVE))
            .allMatch(before.entrySet()::contains);
  }

  private static long offset(Map<String, String> summary, int partition) {
    Matcher offset =
        Pattern.compile("\\b" + partition + ":(\\d+)")
            .matcher(summary.getOrDefault(LIVE + "offsets." + Site.NAME, ""));
    return offset.find() ? Long.parseLong(offset.group(1)) : 0;
  }
}
