package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.ObjectStore;
import io.tidewater.testing.deployment.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The jobs start from what the chart renders: on real Flink, with S3, a broker, a REST catalog and
 * an API server that holds them to the chart's roles. The live job goes first, and makes the table.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("soak")
class ApplicationModeTest {
  private Site site;
  private ApiServer server;
  private Manifests rendered;
  private String subject;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    server = new ApiServer(folder.resolve("kubernetes"));
    site = Site.start(folder);
    site.orders().send(600);
    subject = site.orders().expected().get(0).id();
    addSecret("object-store", site.store().environment());
    addSecret("orders-tidewater", Map.of("secret", "a-secret-for-these-tests"));
    addSecret("erasure-17", Map.of("values", subject + "\n"));

    Path values =
        Files.writeString(
            folder.resolve("values.yaml"),
            """
        storage:
          path: s3://%s/flink
          s3: {endpoint: "%s", pathStyleAccess: true}
        env: [{name: TIDEWATER_SECRET_FILE, value: /etc/tidewater/secrets/orders-tidewater/secret}]
        live: {parallelism: 2, taskManager: {slots: 2}}
        repair: {enabled: true}
        backfill: {enabled: true, sourceTable: shop.old}
        flinkConfiguration:
          s3.endpoint.region: %s
          web.refresh-interval: 250ms
        erase:
          flinkConfiguration:
            high-availability.kubernetes.leader-election: {lease-duration: 6s, renew-deadline: 5s, retry-period: 1s}
        """
                .formatted(ObjectStore.BUCKET, site.store().endpoint(), ObjectStore.REGION));
    rendered =
        Manifests.of(
            Chart.template(
                    Chart.RELEASE,
                    "-n",
                    "default",
                    "-f",
                    Chart.example("on-demand"),
                    "-f",
                    values,
                    "--set-file",
                    "pipeline=" + site.pipeline())
                .ok()
                .out());
    List<JsonNode> builtIn =
        rendered.all().stream()
            .filter(resource -> !resource.get("kind").asText().equals("FlinkDeployment"))
            .toList();
    server
        .create("default", Json.write(Map.of("apiVersion", "v1", "kind", "List", "items", builtIn)))
        .ok();
  }

  @AfterAll
  void stop() {
    if (site != null) {
      site.close();
    }
    if (server != null) {
      server.close();
    }
  }

  @Test
  @Order(1)
  void theLiveJobCommitsAndKeepsItsCheckpointsInKubernetes() throws IOException {
    try (NativeCluster live = deploy("live")) {
      live.awaitState("RUNNING");
      live.await("a commit", () -> site.committed(Site.TABLE) == site.orders().sent());

      assertThat(server.list("default", "configmaps", "-l", "app=orders").all().toString())
          .contains("checkpointID-", "executionPlan-")
          .doesNotContain(ObjectStore.SECRET_KEY);
      assertThat(site.store().list("flink/checkpoints/")).isNotEmpty();
      assertThat(site.store().list("flink/ha/orders/")).isNotEmpty();
      assertThat(live.file("/tmp/index")).isDirectoryContaining("glob:**.index");
      assertThat(live.taskManagerMetrics()).contains("job_name=\"orders\"");
      assertThat(live.log()).doesNotContain("is forbidden", ObjectStore.SECRET_KEY);
    }
  }

  @ParameterizedTest
  @CsvSource({"repair, RUNNING", "maintain, RUNNING"})
  @Order(2)
  void theOtherJobsStart(String job, String state) throws IOException {
    try (NativeCluster cluster = deploy(job)) {
      cluster.awaitState(state);
      assertThat(cluster.log()).doesNotContain("is forbidden");
    }
  }

  @Test
  @Order(2)
  void aReplayFinishesAndIsRecordedAsDone() throws IOException {
    try (NativeCluster replay = deploy("replay")) {
      replay.awaitState("FINISHED");
      replay.await("the program to end", () -> replay.log().contains("Application completed"));
      assertThat(replay.log()).doesNotContain("is forbidden");
    }
    assertThat(requestsOf("replay")).isOne();
  }

  @Test
  @Order(3)
  void anErasureFinishesAndANewJobManagerDoesNotRepeatIt() throws IOException {
    try (NativeCluster erase = deploy("erase")) {
      erase.awaitState("FINISHED");
      erase.await(
          "the clean-up",
          () ->
              site.store().list("flink/ha/job-result-store/orders-erase/").stream()
                  .anyMatch(key -> key.matches(".*/\\p{XDigit}+\\.json")));

      // Flink learns by polling that the job has ended, so this can come after the clean-up.
      erase.await("the program to end", () -> erase.log().contains("Application completed"));
      erase.restartJobManager();
      erase.await(
          "the program to end again",
          () ->
              erase.log().lines().filter(line -> line.contains("Application completed")).count()
                  == 2);

      assertThat(erase.log().lines().filter(line -> line.contains("\"proof\"")).map(Json::read))
          .singleElement()
          .satisfies(
              receipt -> {
                assertThat(receipt.at("/proof/passed").asBoolean()).isTrue();
                assertThat(receipt.at("/removed/rows").asInt()).isOne();
              });
      assertThat(erase.log()).doesNotContain("is forbidden");
      assertThat(requestsOf("erase")).isOne();
    }
  }

  @Test
  @Order(4)
  void aBackfillFinishes() throws IOException {
    String old = Files.readString(site.pipeline()).replace(Site.TABLE, "shop.old");
    Path file = Files.writeString(site.folder().resolve("old.yaml"), old);
    site.shell()
        .run("tidewater", "run", file, "--until-caught-up", "--home", site.folder().resolve("old"))
        .ok();
    try (NativeCluster backfill = deploy("backfill")) {
      backfill.awaitState("FINISHED");
      assertThat(backfill.log())
          .contains("Backfilled: %,d read".formatted(site.orders().expected().size()))
          .doesNotContain("is forbidden");
    }
  }

  private long requestsOf(String job) {
    return site.catalog().table(Site.TABLE).properties().keySet().stream()
        .filter(name -> name.startsWith("tidewater.request.v1." + job + "."))
        .count();
  }

  private NativeCluster deploy(String job) throws IOException {
    NativeCluster cluster =
        new NativeCluster(server, rendered.job(job), site.folder().resolve(job));
    try {
      cluster.startTaskManager();
    } catch (IOException | RuntimeException | AssertionError e) {
      cluster.close();
      throw e;
    }
    return cluster;
  }

  private void addSecret(String name, Map<String, String> data) throws IOException {
    server
        .create(
            "default",
            Json.write(
                Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "Secret",
                    "metadata",
                    Map.of("name", name),
                    "stringData",
                    data)))
        .ok();
  }
}
