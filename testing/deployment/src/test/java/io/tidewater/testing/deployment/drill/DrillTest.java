package io.tidewater.testing.deployment.drill;

import static io.tidewater.testing.deployment.rig.Runbook.CLI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One pipeline lives through the runbooks, one after another, while its events flow. */
class DrillTest {
  private static final Duration OUTAGE = Duration.ofMinutes(1);

  private Drill drill;
  private Site site;

  @Test
  void noBlowLosesOrDoublesARow(@TempDir Path folder) throws Exception {
    try (Drill started = new Drill(folder)) {
      drill = started;
      site = started.site;
      submit();
      String firstSavepoint = upgradeWithANewColumn();
      rescale();
      killTheTaskManager();
      restore(firstSavepoint);
      loseAllState();
      cutTheCatalog();
      drill.assertTableIsWhatWasSent();
      drill.assertCommitsAreInOrder();
    }
  }

  private void submit() throws Exception {
    site.startSession();
    drill.note("the cluster is up");
    drill.flink().submit(List.of(), "run", site.pipeline()).ok();
    drill.note("submitted");
    drill.verify("upgrade");
  }

  private String upgradeWithANewColumn() throws Exception {
    site.editPipeline("  status: string\n", "  status: string\n  city: string\n");
    drill.follow("upgrade", CLI);
    drill.verify("upgrade");

    assertThat(site.catalog().table(Site.TABLE).schema().findField("city")).isNotNull();
    return restoredSavepoint();
  }

  private void rescale() {
    String before = restoredSavepoint();
    drill.useParallelism(2);
    drill.follow("rescale", CLI);
    drill.verify("rescale");

    assertThat(restoredSavepoint()).isNotEqualTo(before);
    assertThat(drill.flink().get("/jobs/" + drill.job()).get("vertices"))
        .filteredOn(vertex -> vertex.get("name").asText().contains("Writer"))
        .extracting(vertex -> vertex.get("parallelism").asInt())
        .containsExactly(2);
  }

  private void killTheTaskManager() {
    String job = drill.job();
    Child busy = drill.flink().taskManagers().get(0);
    drill.flink().startTaskManager();
    busy.close();
    drill.note("killed the TaskManager");
    drill.verify("outage");

    assertThat(drill.job()).isEqualTo(job);
    assertThat(drill.flink().failures(job)).isNotEmpty();
    assertThat(drill.restored().path("external_path").asText()).startsWith(Site.CHECKPOINTS);
  }

  private void restore(String savepoint) {
    Runbook.named("older-savepoint").run(drill.shell().with("SAVEPOINT", savepoint), CLI);
    drill.note("older-savepoint.md, " + CLI);
    drill.verify("older-savepoint");

    assertThat(restoredSavepoint()).isEqualTo(savepoint);
  }

  private void loseAllState() throws Exception {
    drill.flink().close();
    assertThat(site.store().list("checkpoints/")).isNotEmpty();
    site.store().delete("checkpoints/");
    site.store().delete("savepoints/");
    site.startSession();
    drill.note("killed the cluster, deleted its state, and started another");
    drill.follow("state-lost", CLI);
    drill.verify("state-lost");

    assertThat(drill.restored().isNull()).isTrue();
  }

  private void cutTheCatalog() throws Exception {
    String job = drill.job();
    site.catalog().cut();
    Instant end = Instant.now().plus(OUTAGE);
    drill.note("cut the catalog");

    Shell.Result symptom = drill.shell().script(Runbook.named("outage").script("Symptom"));
    assertThat(symptom.exit()).as(symptom.all()).isEqualTo(1);
    assertThat(symptom.all()).contains(site.catalog().uri());
    long committed = site.committed(Site.TABLE);
    drill.follow("outage", CLI);
    await().atMost(OUTAGE.multipliedBy(2)).until(() -> Instant.now().isAfter(end));
    assertThat(site.committed(Site.TABLE)).isEqualTo(committed);
    assertThat(drill.flink().logs())
        .contains("Could not commit to table shop.orders; trying again");

    site.catalog().bringBack();
    drill.note("brought the catalog back");
    drill.verify("outage");

    assertThat(drill.job()).isEqualTo(job);
    assertThat(drill.flink().failures(job)).as("what restarted the job").isEmpty();
  }

  /** The savepoint from which the job started, and has run without a failure since. */
  private String restoredSavepoint() {
    assertThat(drill.flink().failures(drill.job())).isEmpty();
    String path = drill.restored().path("external_path").asText();
    assertThat(path).startsWith(Site.SAVEPOINTS);
    return path;
  }
}
