package io.tidewater.testing.deployment.chart;

import static io.tidewater.testing.deployment.rig.Runbook.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The runbooks' commands for the operator, against an API server. No operator acts on them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OperatorRunbooksTest {
  private static final String OLD = "s3://lake/flink/orders/savepoints/savepoint-1";

  private ApiServer server;
  private Path folder;
  private Shell shell;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    this.folder = folder;
    Path crds = ApiServer.operatorCrds();
    server = new ApiServer(folder);
    server.addCrds(crds);
    shell =
        server
            .shell()
            .with("RELEASE", Chart.RELEASE)
            .with("CHART", Chart.FOLDER)
            .with("VALUES", folder.resolve("values.yaml"));
    useValues("");
    follow("state-lost", OPERATOR, "After `helm uninstall`, or in a new cluster");
  }

  @AfterAll
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void aSavepointIsRestoredOnlyWhenAskedFor() throws IOException {
    useValues("");
    Runbook.named("older-savepoint").run(shell.with("SAVEPOINT", OLD), OPERATOR);
    assertThat(live().text("/job/initialSavepointPath")).isEqualTo(OLD);
    assertThat(live().text("/job/savepointRedeployNonce")).isNotEmpty();

    useValues("live: {fromSavepoint: %s, redeployNonce: 1}".formatted(OLD));
    follow("upgrade", OPERATOR);
    String nonce = live().text("/job/savepointRedeployNonce");
    useValues("live: {fromSavepoint: %s, redeployNonce: 1, parallelism: 3}".formatted(OLD));
    follow("rescale", OPERATOR);
    assertThat(live().text("/job/parallelism")).isEqualTo("3");
    assertThat(live().text("/job/savepointRedeployNonce")).isEqualTo(nonce);

    JsonNode before = live().resource().at("/metadata/uid");
    follow("state-lost", OPERATOR, "If the HA data is lost");
    assertThat(live().resource().at("/metadata/uid")).isNotEqualTo(before);
    assertThat(live().spec().get("job").has("initialSavepointPath")).isFalse();
    assertThat(follow("outage", OPERATOR)).contains("orders ", "orders-maintain");
  }

  @Test
  void waitingEndsOnceTheNewestSpecIsStable() {
    long generation = live().resource().at("/metadata/generation").asLong();
    report(generation - 1);
    String script = Runbook.named("README").script("Waiting for the operator");
    assertThat(shell.script(script.replace("15m", "1s")).err()).contains("timed out");

    report(generation);
    shell.script(script).ok();
  }

  @Test
  void everyHelmUpgradeIsAccepted() throws IOException {
    useValues("");
    List<String> upgrades;
    try (Stream<Path> pages = Files.list(Artifacts.checkout().resolve("docs/runbooks"))) {
      upgrades =
          pages
              .flatMap(page -> new Runbook(page).commands().stream())
              .filter(command -> command.startsWith("helm upgrade"))
              .distinct()
              .sorted()
              .toList();
    }
    assertThat(upgrades).hasSizeGreaterThan(5);
    Shell withExamples = shell.with("SAVEPOINT", OLD).with("COLUMN", "order_id");
    upgrades.forEach(upgrade -> withExamples.script(upgrade).ok());
  }

  private void useValues(String more) throws IOException {
    Files.writeString(
        folder.resolve("values.yaml"), Files.readString(Chart.example("minimal")) + more + "\n");
  }

  private String follow(String runbook, String... section) {
    return Runbook.named(runbook).run(shell, section).out();
  }

  private Job live() {
    return server.list("default", "flinkdeployments").job("live");
  }

  /** Writes the status as the operator would. */
  private void report(long generation) {
    String status =
        "{\"status\": {\"observedGeneration\": %d, \"lifecycleState\": \"STABLE\", \"jobStatus\": {\"state\": \"RUNNING\"}}}";
    server
        .kubectl(
            "patch",
            "flinkdeployment",
            Chart.RELEASE,
            "--subresource=status",
            "--type=merge",
            "--patch=" + status.formatted(generation))
        .ok();
  }
}
