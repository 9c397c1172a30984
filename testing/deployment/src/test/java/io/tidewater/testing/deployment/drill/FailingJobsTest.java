package io.tidewater.testing.deployment.drill;

import static io.tidewater.testing.deployment.rig.Runbook.CLI;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The blows that make a job restart again and again, dealt to a rollup and its repair job. */
@Tag("soak")
class FailingJobsTest {
  private static final Duration OUTAGE = Duration.ofSeconds(20);
  private static final String REPAIR = Site.NAME + " repair";

  private Drill drill;
  private Site site;
  private FlinkCluster flink;

  @Test
  void aRollupThatKeepsRestartingLosesNoWindow(@TempDir Path folder) throws Exception {
    try (Drill started = new Drill(folder)) {
      drill = started;
      site = started.site;
      submit();
      killTheStore();
      restartWithoutACatalog();
      upgradeTheFailingJob();

      JsonNode audit = Json.read(site.tidewater("audit", "--json").ok().out());
      assertThat(audit.at("/tables/0/counts/correct").asInt()).as("windows").isGreaterThan(50);
      assertThat(audit.get("complete").asBoolean()).isTrue();
      drill.assertCommitsAreInOrder();
    }
  }

  private void submit() throws Exception {
    site.editPipeline("job: upsert", "job: rollup");
    site.editPipeline(
        """
        upsert:
          key: [order_id]
          order-by: [revision]
          delete-when: {field: status, equals: cancelled}
        """,
        """
        rollup:
          window: {tumbling: 5s}
          group-by: [status]
          aggregates: {orders: count(), revenue: sum(amount)}
        """);
    flink = site.startSession();

    Shell.Result tooWide = flink.submit(List.of("-p", "800"), "run", site.pipeline());
    String refusal =
        Files.readAllLines(Artifacts.checkout().resolve("docs/runbooks/rescale.md")).stream()
            .filter(line -> line.startsWith("The parallelism is 800"))
            .findAny()
            .orElseThrow();
    assertThat(tooWide.exit()).isNotZero();
    assertThat(tooWide.all()).contains(refusal);

    flink.submit(List.of(), "run", site.pipeline()).ok();
    flink.submit(List.of(), "repair", site.pipeline()).ok();
    drill.follow("upgrade", "Symptom");
    site.awaitCaughtUp();
    drill.note("both jobs run");
  }

  private void killTheStore() {
    String job = drill.job();
    site.store().cut();
    drill.note("killed the store");
    Instant end = Instant.now().plus(OUTAGE);
    flink.await("the outage to pass", () -> Instant.now().isAfter(end));
    site.store().bringBack();
    drill.note("brought the store back");
    drill.verify("outage");
    drill.note("the job restarted " + flink.failures(job).size() + " times");

    assertThat(drill.job()).isEqualTo(job);
  }

  private void restartWithoutACatalog() throws Exception {
    String job = drill.job();
    site.catalog().cut();
    flink.taskManagers().get(0).close();
    Child next = flink.startTaskManager();
    drill.note("cut the catalog, and killed the TaskManager");
    next.await("a writer that waits", () -> next.log().contains("Could not open table"));
    drill.follow("outage", CLI);
    site.catalog().bringBack();
    drill.note("brought the catalog back");
    drill.verify("outage");

    assertThat(drill.job()).isEqualTo(job);
  }

  private void upgradeTheFailingJob() throws Exception {
    String job = drill.job();
    String repair = flink.awaitJob(REPAIR, "RUNNING");
    int failures = flink.failures(job).size();
    flink.taskManagers().get(0).close();
    flink.await("a failure", () -> flink.failures(job).size() > failures);

    Shell.Result bySavepoint = drill.shell().script(Runbook.named("upgrade").script(CLI));
    assertThat(bySavepoint.exit()).isNotZero();
    assertThat(bySavepoint.all()).contains("Could not stop with a savepoint");
    drill.follow("upgrade", CLI, "If the job is failing");
    flink.startTaskManager();
    drill.verify("upgrade");

    assertThat(drill.job()).isNotEqualTo(job);
    assertThat(flink.get("/jobs/" + job).get("state").asText()).isEqualTo("CANCELED");
    assertThat(flink.awaitJob(REPAIR, "RUNNING")).isEqualTo(repair);
  }
}
