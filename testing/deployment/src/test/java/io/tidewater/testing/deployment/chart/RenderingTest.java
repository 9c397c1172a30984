package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RenderingTest {
  @TempDir Path folder;

  @Test
  void oneFileGivesThreeJobsAndTwoMoreOnDemand() {
    assertThat(Chart.render("production").names("FlinkDeployment"))
        .containsExactlyInAnyOrder("orders", "orders-repair", "orders-maintain");

    Manifests all = Chart.render("on-demand", "repair.enabled=true", "repair.skipMissing=true");
    String file = "/etc/tidewater/pipeline/pipeline.yaml";
    String index = " " + file + " --index-directory /tmp/index";
    assertThat(all.jobs())
        .extracting(job -> job.name() + ": " + String.join(" ", job.arguments()))
        .containsExactlyInAnyOrder(
            "orders: run" + index + " --no-maintain",
            "orders-repair: repair" + index + " --skip-missing",
            "orders-maintain: maintain" + index,
            "orders-replay: replay" + index + " --until-caught-up",
            "orders-erase: erase "
                + file
                + " --column order_id --values-file /etc/tidewater/subjects/values");
  }

  @Test
  void aBackfillAndARestatementAreOnDemandToo() {
    String file = " /etc/tidewater/pipeline/pipeline.yaml ";
    Manifests rendered =
        Chart.render(
            "rollup",
            "backfill.enabled=true",
            "backfill.sourceTable=shop.old",
            "backfill.allowRepeats=true",
            "restate.enabled=true",
            "restate.from=2026-03-01T00:00:00Z",
            "restate.to=2026-03-02T00:00:00+01:00");

    assertThat(String.join(" ", rendered.job("backfill").arguments()))
        .isEqualTo("backfill" + file + "--source-table shop.old --allow-repeats");
    assertThat(String.join(" ", rendered.job("restate").arguments()))
        .isEqualTo("restate" + file + "--from 2026-03-01T00:00:00Z --to 2026-03-02T00:00:00+01:00");
    assertThat(rendered.job("restate").resource().at("/metadata/annotations").toString())
        .contains("2026-03-01T00:00:00Z");
    assertThat(
            Chart.template(
                    Chart.RELEASE, "-f", Chart.example("minimal"), "--set=backfill.enabled=true")
                .err())
        .contains("backfill.sourceTable is required");
    assertThat(
            Chart.template(
                    Chart.RELEASE, "-f", Chart.example("rollup"), "--set=restate.enabled=true")
                .err())
        .contains("restate.from is required");
  }

  @Test
  void anAuditIsOnDemandAndListsNoRowUnlessAsked() {
    String command = "audit /etc/tidewater/pipeline/pipeline.yaml --limit ";
    Job counting = Chart.render("minimal", "audit.enabled=true").job("audit");
    Job listing = Chart.render("minimal", "audit.enabled=true", "audit.limit=5").job("audit");

    assertThat(String.join(" ", counting.arguments())).isEqualTo(command + 0);
    assertThat(String.join(" ", listing.arguments())).isEqualTo(command + 5);
    // An upgrade leaves an on-demand job alone unless this annotation changes.
    assertThat(listing.resource().at("/metadata/annotations"))
        .isNotEqualTo(counting.resource().at("/metadata/annotations"));
    assertThat(
            Chart.template(
                    Chart.RELEASE,
                    "-f",
                    Chart.example("minimal"),
                    "--show-only",
                    "templates/rbac.yaml")
                .ok()
                .out())
        .contains("\"orders-audit\"", "\"orders-audit-cluster-config-map\"");
  }

  @Test
  void theLiveJobDoesTheUpkeepWhenNoOtherDoes() {
    Manifests rendered = Chart.render("minimal", "maintain.enabled=false", "repair.enabled=false");

    assertThat(rendered.names("FlinkDeployment")).containsExactly("orders");
    assertThat(rendered.job("live").arguments()).doesNotContain("--no-maintain");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      live.state=suspended             | live     | /job/state               | suspended
      live.parallelism=6               | live     | /job/parallelism         | 6
      live.upgradeMode=last-state      | live     | /job/upgradeMode         | last-state
      live.upgradeMode=last-state      | repair   | /job/upgradeMode         | stateless
      live.skipMissing=true            | live     | /job/args/5              | --skip-missing
      live.fromSavepoint=s3://a/b      | live     | /job/initialSavepointPath | s3://a/b
      maintain.state=suspended         | maintain | /job/state               | suspended
      repair.restartNonce=3            | repair   | /restartNonce            | 3
      repair.force=true                | repair   | /job/args/4              | --force
      replay.force=true                | replay   | /job/args/5              | --force
      replay.nonce=4                   | replay   | /restartNonce            | 4
      image.tag=2.0-a                  | erase    | /image | registry.example.com/tidewater:2.0-a
      jobManager.replicas=2            | live     | /jobManager/replicas     | 2
      jobManager.replicas=2            | maintain | /jobManager/replicas     | 1
      live.taskManager.cpu=1.5         | live     | /taskManager/resource/cpu | 1.5
      live.taskManager.indexMemory=0Mi | live     | /taskManager/resource/memory | 2048m
      live.taskManager.memory=8Gi      | repair   | /taskManager/resource/memory | 3072m
      taskManager.disk=7Gi             | live     | /taskManager/podTemplate/spec/volumes/0/emptyDir/sizeLimit | 7Gi
      taskManager.storageClass=ssd     | live     | /taskManager/podTemplate/spec/volumes/0/ephemeral/volumeClaimTemplate/spec/storageClassName | ssd
      storage.plugin=gs-1.jar          | live     | /jobManager/podTemplate/spec/containers/0/volumeMounts/2/mountPath | /opt/flink/plugins/gs-1
      storage.path=s3://b/p//          | live     | /flinkConfiguration/execution.checkpointing.savepoint-dir | s3://b/p/savepoints
      maxParallelism=120               | repair   | /flinkConfiguration/pipeline.max-parallelism | 120
      savepoints.interval=2h           | live     | /flinkConfiguration/kubernetes.operator.periodic.savepoint.interval | 2h
      savepoints.interval=             | live     | /flinkConfiguration/kubernetes.operator.periodic.savepoint.interval | ''
      savepoints.keep=5                | live     | /flinkConfiguration/kubernetes.operator.savepoint.history.max.count | 5
      live.autoscaler.enabled=true     | live     | /flinkConfiguration/job.autoscaler.vertex.max-parallelism | 12
      live.autoscaler.enabled=true     | repair   | /flinkConfiguration/job.autoscaler.enabled | false
      flinkConfiguration.heartbeat.timeout=2m | erase | /flinkConfiguration/heartbeat.timeout | 2m
      serviceAccount.jobManager=mine   | live     | /serviceAccount          | mine
      """)
  void aValueReachesItsField(String setting, String job, String pointer, String expected) {
    assertThat(Chart.render("on-demand", "repair.enabled=true", setting).job(job).text(pointer))
        .isEqualTo(expected);
  }

  @Test
  void largeNumbersKeepTheirDigits() throws IOException {
    Job live =
        renderWith(
                """
        live:
          restartNonce: 1798210000
          flinkConfiguration: {web.checkpoints.history: 1000000}
        """)
            .job("live");

    assertThat(live.text("/restartNonce")).isEqualTo("1798210000");
    assertThat(live.options()).containsEntry("web.checkpoints.history", "1000000");
  }

  @Test
  void thePipelineArrivesAsItWasWritten() throws IOException {
    String written =
        """
        # {{ .Release.Name }} and "quotes", a \\, a\ttab and é🌊
        ---
        name: 007
        job: ingest
        source: {topics: [t], brokers: "${BROKERS:-b:9092}"}
        columns:
          z: {type: long, max: 1000000}
          on: {type: decimal(12,2), allowed: [1.10]}
          n: string\r
          y: {struct: {a: decimal(9,2), b: decimal(8,2)}}
        catalog: {type: rest, prefix: "$${x}"}


        """;
    Path file = Files.writeString(folder.resolve("pipeline.yaml"), written);

    Manifests rendered =
        Manifests.of(
            Chart.template(
                    "orders", "-f", Chart.example("minimal"), "--set-file", "pipeline=" + file)
                .ok()
                .out());

    assertThat(rendered.jobs()).extracting(rendered::pipeline).containsOnly(written);
  }

  @Test
  void aChangedPipelineRedeploysEveryJobAndLeavesTheOldFileAlone() throws IOException {
    Manifests before = Chart.render("minimal");
    Manifests after =
        renderWith(Json.write(Map.of("pipeline", Chart.pipelineOf("minimal") + "# more\n")));

    assertThat(after.names("ConfigMap")).doesNotContainAnyElementsOf(before.names("ConfigMap"));
    for (Job job : after.jobs()) {
      Job old = before.job(job.kind());
      assertThat(job.pod(Job.JOB_MANAGER)).isNotEqualTo(old.pod(Job.JOB_MANAGER));
      assertThat(job.spec().get("job")).isEqualTo(old.spec().get("job"));
    }
    assertThat(after.job("live").text("/job/upgradeMode")).isEqualTo("savepoint");
  }

  @Test
  void aSavepointIsRestoredWhenItsPathOrNonceChangesAndNotOtherwise() {
    String first = redeployNonce("live.fromSavepoint=s3://b/one");

    assertThat(redeployNonce()).isEmpty();
    assertThat(first).containsOnlyDigits().isNotEqualTo("0");
    assertThat(
            redeployNonce("live.fromSavepoint=s3://b/one", "live.parallelism=2", "image.tag=new"))
        .isEqualTo(first);
    assertThat(redeployNonce("live.fromSavepoint=s3://b/two")).isNotEqualTo(first);
    assertThat(redeployNonce("live.fromSavepoint=s3://b/one", "live.redeployNonce=1"))
        .isNotEqualTo(first);
  }

  @Test
  void onlyTheErasuresJobManagerSeesTheSubjects() {
    for (Job job : Chart.render("on-demand").jobs()) {
      assertThat(job.pod(Job.TASK_MANAGER).toString()).doesNotContain("erasure-17");
      assertThat(job.pod(Job.JOB_MANAGER).toString().contains("erasure-17"))
          .isEqualTo(job.kind().equals("erase"));
    }
  }

  @Test
  void aTaskManagerHasATokenOnlyToFindItsLeader() {
    for (Job job : Chart.render("on-demand").jobs()) {
      assertThat(job.pod(Job.TASK_MANAGER).at("/spec/automountServiceAccountToken").asBoolean())
          .isEqualTo(job.options().containsKey("high-availability.type"))
          .isEqualTo(!job.kind().equals("maintain"));
    }
  }

  @Test
  void thePodMonitorFindsEveryPodsPort() {
    Manifests rendered = Chart.render("production");
    JsonNode monitor = rendered.get("PodMonitor", "orders").get("spec");

    for (Job job : rendered.jobs()) {
      for (String process : List.of(Job.JOB_MANAGER, Job.TASK_MANAGER)) {
        assertThat(job.pod(process).at("/metadata/labels").properties())
            .containsAll(monitor.at("/selector/matchLabels").properties());
        JsonNode port = job.container(process).at("/ports/0");
        assertThat(port.get("name")).isEqualTo(monitor.at("/podMetricsEndpoints/0/port"));
        assertThat(job.options())
            .containsEntry("metrics.reporter.prom.port", port.get("containerPort").asText());
      }
    }
  }

  @Test
  void namesThatTheOperatorWouldRefuseAreCutAndStayApart() {
    String fits = "a".repeat(45);
    List<String> names = new ArrayList<>();
    for (String release : List.of(fits, "a".repeat(52) + "b", "a".repeat(52) + "c", "1.x", "1-x")) {
      Manifests rendered =
          Manifests.of(
              Chart.template(release, "-f", Chart.example("on-demand"), "--set=repair.enabled=true")
                  .ok()
                  .out());
      rendered.jobs().forEach(RenderingTest::assertValidForTheOperator);
      names.addAll(rendered.names("FlinkDeployment"));
    }
    assertThat(names).hasSize(25).doesNotHaveDuplicates().contains(fits);
  }

  @ParameterizedTest
  @MethodSource("io.tidewater.testing.deployment.chart.Chart#examples")
  void everyExampleMeetsTheOperatorsRules(String example) {
    assertThat(Chart.render(example).jobs())
        .isNotEmpty()
        .allSatisfy(RenderingTest::assertValidForTheOperator);
  }

  @ParameterizedTest
  @MethodSource("io.tidewater.testing.deployment.chart.Chart#examples")
  void everyExamplesPipelinePassesCheck(String example) throws IOException {
    Manifests rendered = Chart.render(example);
    Job live = rendered.job("live");
    Shell shell = new Shell(folder).with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START);
    for (JsonNode variable : live.container(Job.JOB_MANAGER).get("env")) {
      shell =
          shell.with(variable.get("name").asText(), variable.path("value").asText("from-a-secret"));
    }
    Path secret = Files.writeString(folder.resolve("secret"), "from-a-file");
    String pipeline = rendered.pipeline(live);
    for (String mount : live.container(Job.JOB_MANAGER).findValuesAsText("mountPath")) {
      pipeline =
          pipeline.replaceAll("\\$\\{file:" + mount + "/[^/}]+}", "\\${file:" + secret + "}");
    }

    shell
        .with("TIDEWATER_SECRET_FILE", "")
        .check(Artifacts.command(), "check", Files.writeString(folder.resolve("p.yaml"), pipeline));
  }

  /** What DefaultValidator demands in the operator's release 1.15.0, and no CRD does. */
  private static void assertValidForTheOperator(Job job) {
    assertThat(job.name()).matches("[a-z]([-a-z0-9]{0,43}[a-z0-9])?");
    assertThat(job.text("/flinkVersion")).isEqualTo("v2_1");
    assertThat(job.text("/serviceAccount")).isNotEmpty();
    assertThat(job.spec().at("/job/parallelism").asInt()).isPositive();
    assertThat(job.text("/jobManager/resource/memory")).matches("[0-9]+m");
    assertThat(job.text("/taskManager/resource/memory")).matches("[0-9]+m");
    assertThat(job.options())
        .doesNotContainKeys(
            "kubernetes.cluster-id", "kubernetes.namespace", "high-availability.cluster-id")
        .containsEntry("kubernetes.operator.job.restart.failed", "false");
    if (!job.text("/job/upgradeMode").equals("stateless")
        || job.options().containsKey("kubernetes.operator.periodic.savepoint.interval")) {
      assertThat(job.options())
          .containsKeys("execution.checkpointing.dir", "execution.checkpointing.savepoint-dir");
    }
    if (job.spec().at("/jobManager/replicas").asInt() != 1) {
      assertThat(job.options()).containsEntry("high-availability.type", "kubernetes");
    }
  }

  private static String redeployNonce(String... settings) {
    return Chart.render("minimal", settings).job("live").text("/job/savepointRedeployNonce");
  }

  private Manifests renderWith(String values) throws IOException {
    Path file = Files.writeString(folder.resolve("values.yaml"), values);
    return Manifests.of(
        Chart.template("orders", "-f", Chart.example("minimal"), "-f", file).ok().out());
  }
}
