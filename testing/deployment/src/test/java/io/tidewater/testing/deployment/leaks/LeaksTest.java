package io.tidewater.testing.deployment.leaks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Site;
import io.tidewater.testing.deployment.rig.Tools;
import io.tidewater.testing.deployment.stores.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Restarts jobs in one session cluster: one on S3 with a REST catalog, and one on Hadoop's file
 * system with a catalog in PostgreSQL.
 */
@Tag("soak")
class LeaksTest {
  /** Java 17 keeps the record class whose {@code equals} it linked last (JDK-8078641). */
  private static final int HELD_BY_THE_JDK = 1;

  @TempDir Path directory;
  private Site site;
  private Postgres postgres;
  private Session session;
  private Path onPostgres;
  private List<String> filesAtFirst;

  @BeforeEach
  void start() throws Exception {
    Tools.postgresql();
    site = Site.start(directory);
    postgres = new Postgres(directory.resolve("postgres.log"), "pass");
    session = new Session(site);
    filesAtFirst = session.temporaryFiles();
    site.editPipeline("checkpoint-interval: 2s", "checkpoint-interval: 500ms");
    var catalog =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:postgresql://" + postgres.address() + "/iceberg",
            "jdbc.user",
            "tidewater",
            "jdbc.password",
            "${file:%s}".formatted(Files.writeString(directory.resolve("password"), "pass")),
            "warehouse",
            directory.resolve("warehouse").toString());
    onPostgres =
        Files.writeString(
            directory.resolve("other.yaml"),
            Files.readString(site.pipeline())
                .replace("name: orders", "name: other")
                .replace(Json.write(site.catalog().properties()), Json.write(catalog)));
    site.orders().flow();
  }

  @AfterEach
  void stop() {
    Utils.closeQuietly(site, "the site");
    Utils.closeQuietly(postgres, "PostgreSQL");
  }

  @Test
  void jobsThatComeAndGoLeaveNothingAndHarmNoOther() throws Exception {
    String first = runOnPostgres();
    String second = runOnS3();

    session.cluster().cancel(first);
    eventually(
        () -> assertThat(session.taskManager().threads()).containsOnlyOnce("tidewater-unload"));
    site.awaitCaughtUp();
    assertThat(session.cluster().failures(second)).isEmpty();
    failOver(second, 4);
    session.cluster().cancel(second);

    session.cluster().cancel(runOnPostgres());
    assertNothingIsLeft("at the end");
  }

  @Test
  void aHundredFailOvers() throws Exception {
    String job = runOnS3();
    failOver(job, Integer.getInteger("restarts", 100));
    session.cluster().cancel(job);
    assertNothingIsLeft("at the end");
  }

  @Test
  void aHundredSubmissions() throws Exception {
    int restarts = Integer.getInteger("restarts", 100);
    for (int done = 1; done <= restarts; done++) {
      session.cluster().cancel(done % 2 == 1 ? runOnS3() : runOnPostgres());
      if (done == 2 || done % 10 == 0 || done == restarts) {
        assertNothingIsLeft("after " + done + " submissions");
      }
    }
  }

  /** An erasure does all its work in main, and so in one of the JobManager's own threads. */
  @Test
  void erasuresDoNotAddUp() throws Exception {
    session.cluster().cancel(runOnPostgres());
    for (int done = 0; done < 6; done++) {
      session.submit("erase", onPostgres, "--column", "order_id", "--value", "nobody" + done);
      session.cluster().awaitJob("other erase", "FINISHED");
    }
    // One erasure's classes have been seen to stay, with nothing on the heap that holds them.
    eventually(
        () -> assertThat(session.jobManager().loaders()).isLessThanOrEqualTo(HELD_BY_THE_JDK + 1));
  }

  private String runOnS3() {
    String job = session.submit("run", site.pipeline());
    site.awaitCaughtUp();
    return job;
  }

  private String runOnPostgres() throws IOException, SQLException {
    String job = session.submit("run", onPostgres);
    long before = lastSequenceOnPostgres();
    session.cluster().await("a commit", () -> lastSequenceOnPostgres() > before);
    return job;
  }

  /** Only a snapshot raises it. A job also writes a metadata file as it starts. */
  private long lastSequenceOnPostgres() throws IOException, SQLException {
    Path metadata = Path.of(postgres.metadataLocation("orders").replaceFirst("^file:", ""));
    return Json.read(Files.readString(metadata)).required("last-sequence-number").asLong();
  }

  private void failOver(String job, int times) throws IOException {
    Footprint jobManager = session.jobManager();
    Footprint taskManager = session.taskManager();
    report("before the fail-overs", jobManager, taskManager);
    assertThat(taskManager.loaders()).isPositive();
    assertThat(taskManager.indexFiles()).isPositive();
    for (int done = 0; done < times; done++) {
      session.failOver(job);
      site.awaitCaughtUp();
    }
    eventually(
        () -> {
          Footprint jobManagerNow = session.jobManager();
          Footprint taskManagerNow = session.taskManager();
          assertNoGrowth(jobManager, jobManagerNow);
          assertNoGrowth(taskManager, taskManagerNow);
          report("after " + times + " fail-overs", jobManagerNow, taskManagerNow);
        });
  }

  private static void assertNoGrowth(Footprint before, Footprint after) {
    assertThat(after.jobThreadsOutsidePools())
        .as("threads, which were %s", before.jobThreadsOutsidePools())
        .hasSizeLessThanOrEqualTo(before.jobThreadsOutsidePools().size() + 2);
    assertThat(after.loaders()).isLessThanOrEqualTo(before.loaders());
    assertThat(after.indexFiles()).isLessThanOrEqualTo(before.indexFiles());
    // Restoring and failing load classes that a first run does not.
    assertThat(after.metaspaceKilobytes()).isLessThan(before.metaspaceKilobytes() + (10 << 10));
  }

  private void assertNothingIsLeft(String when) {
    eventually(
        () -> {
          assertThat(session.temporaryFiles()).isSubsetOf(filesAtFirst);
          Footprint jobManager = session.jobManager();
          Footprint taskManager = session.taskManager();
          for (Footprint process : List.of(jobManager, taskManager)) {
            assertThat(process.jobThreads()).isEmpty();
            assertThat(process.loaders()).as("class loaders").isLessThanOrEqualTo(HELD_BY_THE_JDK);
            assertThat(process.indexFiles()).isZero();
          }
          report(when, jobManager, taskManager);
        });
    assertThat(session.cluster().logs()).doesNotContain("may stay in memory");
  }

  private static void eventually(ThrowingRunnable assertions) {
    await()
        // The JDK's common pool keeps an idle thread, with the job that started it, for a minute.
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofSeconds(2))
        .pollInSameThread()
        // A file may go while its folder is listed.
        .ignoreException(UncheckedIOException.class)
        .untilAsserted(assertions);
  }

  private static void report(String when, Footprint jobManager, Footprint taskManager) {
    System.out.printf("%s%n  JobManager:  %s%n  TaskManager: %s%n", when, jobManager, taskManager);
  }
}
