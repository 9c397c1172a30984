package io.tidewater.testing.deployment.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.LoopbackHttp;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/**
 * Runs a FlinkDeployment in Flink's native Kubernetes mode, as its own service accounts. This
 * stands in for the operator, which turns the spec into options, and for the scheduler and the
 * kubelet: the pods are processes, and their file system is a folder.
 */
final class NativeCluster implements AutoCloseable {
  private static final String NAMESPACE = "default";

  private final ApiServer server;
  private final Job job;
  private final Path root;
  private final Manifests mountable;
  private final int restPort = Ports.free();
  private final List<Integer> metricsPorts = List.of(Ports.free(), Ports.free());
  private final List<Child> taskManagers = new ArrayList<>();
  private Child jobManager;

  /** Starts the JobManager, and does not wait for it. */
  NativeCluster(ApiServer server, Job job, Path root) throws IOException {
    this.server = server;
    this.job = job;
    this.root = root;
    mountable = server.list(NAMESPACE, "configmaps,secrets");
    unpackImage();
    mountVolumes();
    writeOptions();
    server.kubectl("create", "deployment", job.name(), "--image=" + job.text("/image")).ok();
    jobManager = startJobManager();
  }

  /** Waits until the JobManager has asked for a pod, and runs its command. */
  void startTaskManager() throws IOException {
    await("a TaskManager's pod", () -> log().contains("-taskmanager-1-1 is created"));
    // Flink takes no TaskManager whose pod has not been scheduled.
    server
        .create(
            NAMESPACE,
            "apiVersion: v1\nkind: Binding\nmetadata: {name: %s-taskmanager-1-1}\ntarget: {kind: Node, name: node}"
                .formatted(job.name()))
        .ok();
    await("the pod to be seen", () -> log().contains("Received new TaskManager pod"));
    JsonNode pod =
        server.list(NAMESPACE, "pods", "-l", "app=" + job.name()).all().get(0).get("spec");
    String account = pod.get("serviceAccountName").asText();
    assertThat(account).isEqualTo("orders-taskmanager");
    boolean hasToken =
        job.pod(Job.TASK_MANAGER).at("/spec/automountServiceAccountToken").asBoolean();
    JsonNode container = pod.at("/containers/0");
    String limit = container.at("/resources/limits/memory").asText();
    assertThat(
            Integer.parseInt(limit.replaceAll("[MG]i", "")) * (limit.endsWith("Gi") ? 1024 : 1)
                + "m")
        .as("the pod's limit, with the index's share")
        .isEqualTo(job.text("/taskManager/resource/memory"));
    taskManagers.add(
        shell(Job.TASK_MANAGER)
            .with(environment(container))
            .with(
                "KUBECONFIG",
                hasToken ? server.kubeconfigOf(NAMESPACE, account) : root.resolve("none"))
            .start(
                root.resolve("taskmanager.out"),
                container.get("args").valueStream().map(JsonNode::asText).toList()));
  }

  /** As when its container is killed. */
  void restartJobManager() throws IOException {
    jobManager.close();
    jobManager = startJobManager();
  }

  void awaitState(String state) {
    await(
        job.name() + " to be " + state,
        () -> {
          JsonNode overview = Json.read(get(restPort, "/jobs/overview")).at("/jobs/0");
          if (overview.path("state").asText().equals("FAILED")) {
            throw new AssertionError(
                get(restPort, "/jobs/" + overview.get("jid").asText() + "/exceptions"));
          }
          return overview.path("state").asText().equals(state)
              && (!state.equals("RUNNING")
                  || overview.at("/tasks/running").equals(overview.at("/tasks/total")));
        });
  }

  void await(String what, Callable<Boolean> condition) {
    jobManager.await(what, condition);
  }

  /** What the JobManagers and then the TaskManagers have printed. */
  String log() {
    return jobManager.log() + taskManagers.stream().map(Child::log).collect(Collectors.joining());
  }

  String taskManagerMetrics() throws IOException {
    return get(metricsPorts.get(1), "/metrics");
  }

  /** Where a pod's path is. */
  Path file(String path) {
    return root.resolve(path.substring(1));
  }

  @Override
  public void close() {
    taskManagers.forEach(Child::close);
    jobManager.close();
  }

  private Child startJobManager() throws IOException {
    return shell(Job.JOB_MANAGER)
        .with("KUBECONFIG", server.kubeconfigOf(NAMESPACE, job.text("/serviceAccount")))
        .with("_POD_IP_ADDRESS", "127.0.0.1")
        .start(
            root.resolve("jobmanager.out"), "kubernetes-jobmanager.sh", "kubernetes-application");
  }

  private Shell shell(String process) {
    // The reporter would listen on every address.
    String loopback =
        "--add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED -Dcom.sun.net.httpserver.HttpServerProvider="
            + LoopbackHttp.class.getName();
    return new Shell(file("/opt/flink"))
        .withPath(Tools.flink().resolve("bin"))
        .with(environment(job.container(process)))
        .with("FLINK_CONF_DIR", file("/opt/flink/conf"))
        .with("FLINK_LIB_DIR", file("/opt/flink/lib"))
        .with("FLINK_LOG_DIR", file("/opt/flink/log"))
        .with("FLINK_PID_DIR", file("/tmp"))
        .with(
            "HADOOP_CLASSPATH",
            LoopbackHttp.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .with(
            "JVM_ARGS",
            "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="
                + file("/tmp")
                + " "
                + loopback);
  }

  private Map<String, String> environment(JsonNode container) {
    Map<String, String> variables = new HashMap<>();
    container
        .path("envFrom")
        .forEach(source -> variables.putAll(secret(source.at("/secretRef/name"))));
    container
        .path("env")
        .forEach(
            variable ->
                variables.put(
                    variable.get("name").asText(), inRoot(variable.path("value").asText("node"))));
    return variables;
  }

  private void unpackImage() throws IOException {
    for (String part : List.of("conf", "lib", "usrlib")) {
      Files.createDirectories(file("/opt/flink/" + part));
    }
    new Shell(root).check("cp", "-rs", Tools.flink().resolve("lib"), file("/opt/flink"));
    Files.copy(
        Tools.flink().resolve("conf/log4j-console.properties"),
        file("/opt/flink/conf/log4j-console.properties"));
    String copy =
        Files.readAllLines(Artifacts.checkout().resolve("Dockerfile")).stream()
            .filter(line -> line.startsWith("COPY jobs/target/tidewater-jobs.jar "))
            .findAny()
            .orElseThrow();
    Files.createSymbolicLink(file(copy.substring(copy.lastIndexOf(' ') + 1)), Artifacts.jar());
  }

  private void mountVolumes() throws IOException {
    for (JsonNode mount : job.container(Job.JOB_MANAGER).get("volumeMounts")) {
      Path folder = Files.createDirectories(file(mount.get("mountPath").asText()));
      JsonNode volume = job.volume(Job.JOB_MANAGER, mount.get("name").asText());
      if (volume.has("configMap")) {
        Files.writeString(folder.resolve("pipeline.yaml"), mountable.pipeline(job));
      } else if (volume.has("secret")) {
        for (var entry : secret(volume.at("/secret/secretName")).entrySet()) {
          JsonNode item = volume.at("/secret/items/0");
          if (item.isMissingNode() || item.get("key").asText().equals(entry.getKey())) {
            Files.writeString(
                folder.resolve(item.path("path").asText(entry.getKey())), entry.getValue());
          }
        }
      }
    }
  }

  private void writeOptions() throws IOException {
    Map<String, Object> options = new TreeMap<>();
    job.optionsWithMemory().forEach((key, value) -> options.put(key, inRoot(value)));
    options.putAll(operatorsOptions());
    for (String key :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.address",
            "rest.bind-address")) {
      options.put(key, "127.0.0.1");
    }
    options.put("rest.port", restPort);
    options.put("jobmanager.rpc.port", Ports.free());
    options.put("taskmanager.rpc.port", Ports.free());
    options.put("metrics.reporter.prom.port", metricsPorts.get(0) + "," + metricsPorts.get(1));
    Chart.YAML.writeValue(file("/opt/flink/conf/config.yaml").toFile(), options);
  }

  /** As in the operator's FlinkConfigBuilder and ApplicationReconciler. */
  private Map<String, Object> operatorsOptions() throws IOException {
    Map<String, Object> options = new HashMap<>();
    options.put("kubernetes.namespace", NAMESPACE);
    options.put("kubernetes.cluster-id", job.name());
    options.put("kubernetes.container.image.ref", job.text("/image"));
    options.put("kubernetes.service-account", job.text("/serviceAccount"));
    options.put("pipeline.name", job.name());
    options.put("pipeline.jars", "local://" + file(URI.create(job.text("/job/jarURI")).getPath()));
    options.put("parallelism.default", job.text("/job/parallelism"));
    options.put("$internal.application.main", job.text("/job/entryClass"));
    options.put(
        "$internal.application.program-args", job.arguments().stream().map(this::inRoot).toList());
    options.put("$internal.pipeline.job-id", UUID.randomUUID().toString().replace("-", ""));
    options.put("execution.target", "kubernetes-application");
    options.put("execution.shutdown-on-application-finish", false);
    options.put("execution.submit-failed-job-on-application-error", true);
    options.put(
        "env.java.default-opts.all",
        Chart.YAML
            .readTree(Tools.flink().resolve("conf/config.yaml").toFile())
            .at("/env/java/opts/all")
            .asText());
    String storage = job.options().get("high-availability.storageDir");
    if (storage != null) {
      options.put("high-availability.cluster-id", job.name());
      options.put("job-result-store.delete-on-commit", false);
      options.put("job-result-store.storage-path", storage + "/job-result-store/" + job.name());
    }
    return options;
  }

  private String inRoot(String text) {
    return text.matches("/(etc/tidewater|tmp)/.*") ? file(text).toString() : text;
  }

  private Map<String, String> secret(JsonNode name) {
    Map<String, String> data = new HashMap<>();
    mountable
        .get("Secret", name.asText())
        .get("data")
        .forEachEntry(
            (key, value) ->
                data.put(key, new String(Base64.getDecoder().decode(value.asText()), UTF_8)));
    return data;
  }

  private static String get(int port, String path) throws IOException {
    try (var answer = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }
}
