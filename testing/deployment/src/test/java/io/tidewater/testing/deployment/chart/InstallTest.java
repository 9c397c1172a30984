package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real {@code helm} commands against a real API server that has the operator's CRDs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InstallTest {
  private static final String KINDS =
      "flinkdeployments,flinkstatesnapshots,configmaps,serviceaccounts,roles,rolebindings,networkpolicies";

  private ApiServer server;
  private Path folder;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    this.folder = folder;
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

  @ParameterizedTest
  @MethodSource("io.tidewater.testing.deployment.chart.Chart#examples")
  void everyExampleInstallsUpgradesAndUninstalls(String example) throws IOException {
    deploy(example, example).ok();
    Manifests installed = server.list(example, KINDS);
    assertThat(installed.jobs())
        .isNotEmpty()
        .extracting(installed::pipeline)
        .containsOnly(Chart.pipelineOf(example));
    assertPodsAreRestricted(example, installed);

    deploy(example, example, changedPipeline(example), "--set=live.parallelism=3").ok();
    Manifests upgraded = server.list(example, KINDS);
    assertThat(upgraded.pipeline(upgraded.job("live"))).endsWith("# changed\n");
    assertThat(upgraded.job("live").text("/job/parallelism")).isEqualTo("3");
    assertThat(upgraded.names("ConfigMap")).doesNotContain(installed.job("live").configMap());

    server.shell().check("helm", "uninstall", Chart.RELEASE, "-n", example);
    assertThat(server.list(example, KINDS).all()).isEmpty();
  }

  @Test
  void aMisspeltFieldIsRejected() {
    Shell.Result bySchema = deploy("misspelt", "minimal", "--set=live.paralelism=2");
    assertThat(bySchema.exit()).isNotZero();
    assertThat(bySchema.err()).contains("paralelism", "schema");

    // The chart's schema leaves Kubernetes' own forms to the server.
    Shell.Result byServer =
        deploy("misspelt", "minimal", "--set=pod.tolerations[0].efect=NoSchedule");
    assertThat(byServer.exit()).isNotZero();
    assertThat(byServer.err()).contains(".podTemplate.spec.tolerations", "efect");
    assertThat(server.list("misspelt", "flinkdeployments").all()).isEmpty();
  }

  @Test
  void onlyANewRequestChangesAnOnDemandJob() throws IOException {
    String namespace = "once";
    deploy(namespace, "on-demand").ok();
    Manifests first = server.list(namespace, KINDS);

    String changed = changedPipeline("on-demand");
    deploy(namespace, "on-demand", changed, "--set=image.tag=next").ok();
    Manifests second = server.list(namespace, KINDS);
    assertThat(second.job("live").text("/image")).endsWith(":next");
    for (String kind : List.of("replay", "erase")) {
      assertThat(second.job(kind).spec()).isEqualTo(first.job(kind).spec());
      assertThat(second.pipeline(second.job(kind))).isEqualTo(Chart.pipelineOf("on-demand"));
    }

    deploy(
            namespace,
            "on-demand",
            changed,
            "--set=image.tag=next,replay.nonce=2,erase.valuesSecret=erasure-18")
        .ok();
    Manifests third = server.list(namespace, KINDS);
    for (String kind : List.of("replay", "erase")) {
      assertThat(third.job(kind).text("/image")).endsWith(":next");
      assertThat(third.pipeline(third.job(kind))).endsWith("# changed\n");
    }
  }

  @Test
  void aNamedSavepointOutlivesItsValueAndTheRelease() {
    String namespace = "named";
    deploy(namespace, "minimal", "--set=savepoints.take=before-v2").ok();
    deploy(namespace, "minimal", "--set=savepoints.take=before-v2,live.state=suspended").ok();
    deploy(namespace, "minimal", "--set=savepoints.take=before-v3").ok();
    server.shell().check("helm", "uninstall", Chart.RELEASE, "-n", namespace);

    Manifests left = server.list(namespace, KINDS);
    assertThat(left.all()).hasSize(2);
    assertThat(
            left.get("FlinkStateSnapshot", "orders-before-v2")
                .at("/spec/jobReference/name")
                .asText())
        .isEqualTo("orders");
    deploy(namespace, "minimal", "--set=savepoints.take=before-v3,live.fromSavepoint=s3://lake/one")
        .ok();
  }

  @Test
  void theRolesAllowWhatFlinkNeedsAndLittleElse() {
    deploy("roles", "minimal").ok();

    assertThat(
            allowed(
                "orders-jobmanager",
                "roles",
                "create pods",
                "delete pods",
                "watch pods",
                "create configmaps",
                "patch configmaps",
                "get deployments/orders-repair",
                "get secrets",
                "list secrets",
                "create pods --subresource=exec",
                "get deployments/other",
                "delete deployments/orders",
                "create services",
                "update flinkdeployments"))
        .containsExactly(
            "create pods",
            "delete pods",
            "watch pods",
            "create configmaps",
            "patch configmaps",
            "get deployments/orders-repair");
    assertThat(
            allowed(
                "orders-taskmanager",
                "roles",
                "watch configmaps/orders-cluster-config-map",
                "update configmaps/orders-cluster-config-map",
                "list configmaps",
                "create pods",
                "get secrets"))
        .containsExactly("watch configmaps/orders-cluster-config-map");
    assertThat(allowed("orders-jobmanager", "default", "create pods", "list configmaps")).isEmpty();
  }

  /** Leaves out what needs the operator, a pod or a table: waiting, logs and {@code tidewater}. */
  @Test
  void theRunbooksCommandsAreAccepted() throws IOException {
    Files.writeString(folder.resolve("subjects.txt"), "o-1\n");
    Shell shell =
        server
            .shell()
            .with(
                Map.of(
                    "RELEASE", Chart.RELEASE, "COLUMN", "order_id", "SAVEPOINT", "s3://lake/one"))
            .with("CHART", Chart.FOLDER)
            .with("VALUES", Chart.example("production"));
    List<String> commands = new ArrayList<>();
    try (Stream<Path> pages = Files.list(Artifacts.checkout().resolve("docs/runbooks"))) {
      for (Path page : pages.sorted().toList()) {
        String section =
            Files.readString(page)
                .replaceAll("(?ms)^## (?!" + Runbook.OPERATOR + ").*?(?=^## |\\z)", "");
        section
            .replace("\\\n", " ")
            .lines()
            .filter(line -> line.matches("(helm|kubectl (create|delete|get flink\\w+s)) .*"))
            .forEach(commands::add);
      }
    }
    assertThat(commands).hasSizeGreaterThan(10);

    deploy("default", "production").ok();
    for (String command : commands.stream().distinct().toList()) {
      if (command.startsWith("helm install")) {
        shell.check("helm", "uninstall", Chart.RELEASE);
      }
      // There is no garbage collector to wait for.
      shell.script(command.replace("--cascade=foreground", "")).ok();
    }
  }

  private List<String> allowed(String account, String namespace, String... requests) {
    return Stream.of(requests)
        .filter(
            request ->
                server
                        .shell()
                        .run(
                            "kubectl",
                            "auth",
                            "can-i",
                            List.of(request.split(" ")),
                            "-n",
                            namespace,
                            "--as=system:serviceaccount:roles:" + account)
                        .exit()
                    == 0)
        .toList();
  }

  private void assertPodsAreRestricted(String namespace, Manifests installed) throws IOException {
    server
        .kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        .ok();
    List<ObjectNode> pods = new ArrayList<>();
    for (Job job : installed.jobs()) {
      pods.add(pod(job, Job.JOB_MANAGER, job.text("/serviceAccount")));
      pods.add(
          pod(
              job,
              Job.TASK_MANAGER,
              job.text("/flinkConfiguration/kubernetes.taskmanager.service-account")));
    }
    server
        .create(
            namespace,
            Json.write(Map.of("apiVersion", "v1", "kind", "List", "items", pods)),
            "--dry-run=server")
        .ok();

    pods.get(0).withObject("/spec").remove("securityContext");
    assertThat(server.create(namespace, Json.write(pods.get(0)), "--dry-run=server").err())
        .contains("violates PodSecurity");
  }

  private static ObjectNode pod(Job job, String process, String account) {
    ObjectNode pod = job.pod(process).deepCopy();
    pod.put("apiVersion", "v1").put("kind", "Pod");
    pod.withObject("/metadata").put("generateName", job.name());
    pod.withObject("/spec").put("serviceAccountName", account);
    pod.withObject("/spec/containers/0").put("image", job.text("/image"));
    return pod;
  }

  private String changedPipeline(String example) throws IOException {
    return "--set-file=pipeline="
        + Files.writeString(
            folder.resolve("changed.yaml"), Chart.pipelineOf(example) + "# changed\n");
  }

  private Shell.Result deploy(String namespace, String example, String... options) {
    return server
        .shell()
        .run(
            "helm",
            "upgrade",
            "--install",
            Chart.RELEASE,
            Chart.FOLDER,
            "-n",
            namespace,
            "--create-namespace",
            "-f",
            Chart.example(example),
            List.of(options));
  }
}
