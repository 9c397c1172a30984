package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Shell;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of on-demand jobs' requests, and of the repair job, as a release is changed. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReleaseChangesTest {
  private static final String REQUEST = "TIDEWATER_REQUEST";

  private ApiServer server;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Path crds = ApiServer.operatorCrds();
    server = new ApiServer(folder);
    server.addCrds(crds);
  }

  @AfterAll
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void turningAJobOnIsARequestAndRollingBackIsNone() {
    String namespace = "rollback";
    deploy(namespace, "minimal").ok();
    deploy(namespace, "minimal", "replay.enabled=true").ok();
    String first = idOf(namespace, "replay");
    assertThat(first).isNotEmpty();

    server.kubectl("delete", "flinkdeployment", "orders-replay", "-n", namespace).ok();
    deploy(namespace, "minimal", "replay.enabled=true", "image.tag=next").ok();
    assertThat(idOf(namespace, "replay")).isEqualTo(first);

    deploy(namespace, "minimal").ok();
    deploy(namespace, "minimal", "replay.enabled=true").ok();
    assertThat(idOf(namespace, "replay")).isNotEmpty().isNotEqualTo(first);

    server.shell().check("helm", "rollback", Chart.RELEASE, 2, "-n", namespace);
    assertThat(idOf(namespace, "replay")).isEqualTo(first);
  }

  @Test
  void newSubjectsInTheSameSecretAreNotPassedOver() {
    String namespace = "subjects";
    server.kubectl("create", "namespace", namespace).ok();
    List<String> secret = List.of("erasure-17", "-n", namespace);
    server
        .shell()
        .check("kubectl", "create", "secret", "generic", secret, "--from-literal=values=o-1");
    deploy(namespace, "on-demand").ok();
    String first = idOf(namespace, "erase");
    deploy(namespace, "on-demand", "image.tag=next").ok();

    server
        .shell()
        .check("kubectl", "patch", "secret", secret, "-p", "{\"stringData\":{\"values\":\"o-2\"}}");
    assertThat(deploy(namespace, "on-demand").err()).contains("change erase.nonce");

    deploy(namespace, "on-demand", "erase.nonce=1").ok();
    assertThat(idOf(namespace, "erase")).isNotEmpty().isNotEqualTo(first);
  }

  /** As under Argo CD, which renders the chart anew at each change. */
  @Test
  void withoutAClusterOnlyItsNonceAndArgumentsMakeANewRequest() {
    String first = erasuresId();

    assertThat(first).isNotEmpty();
    assertThat(erasuresId("image.tag=next", "erase.jobManager.memory=3Gi", "replay.nonce=2"))
        .isEqualTo(first);
    assertThat(erasuresId("erase.nonce=1")).isNotEqualTo(first);
    assertThat(erasuresId("erase.valuesSecret=erasure-18")).isNotEqualTo(first);
  }

  @Test
  void repairStaysForWhatAnEarlierPipelineHeld() {
    String namespace = "held";
    deploy(namespace, "rollup").ok();

    assertThat(deploy(namespace, "minimal").ok().out()).contains("its repair job stays");
    assertThat(jobsIn(namespace)).contains("orders-repair");

    deploy(namespace, "minimal", "repair.enabled=false").ok();
    deploy(namespace, "minimal").ok();
    assertThat(jobsIn(namespace)).doesNotContain("orders-repair");
  }

  private List<String> jobsIn(String namespace) {
    return server.list(namespace, "flinkdeployments").names("FlinkDeployment");
  }

  private static String erasuresId(String... settings) {
    return Chart.render("on-demand", settings).job("erase").variable(Job.JOB_MANAGER, REQUEST);
  }

  private String idOf(String namespace, String job) {
    return server.list(namespace, "flinkdeployments").job(job).variable(Job.JOB_MANAGER, REQUEST);
  }

  private Shell.Result deploy(String namespace, String example, String... settings) {
    return server
        .shell()
        .run(
            List.of("helm", "upgrade", "--install", Chart.RELEASE, Chart.FOLDER),
            List.of("-n", namespace, "--create-namespace", "-f", Chart.example(example)),
            Chart.set(settings));
  }
}
