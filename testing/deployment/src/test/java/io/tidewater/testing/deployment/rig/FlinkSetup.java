package io.tidewater.testing.deployment.rig;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How a {@link FlinkCluster} is to be started. Get one from {@link FlinkCluster#in}. */
public final class FlinkSetup {
  private final Path folder;
  private final Map<String, String> options = new TreeMap<>();
  private final Map<String, String> environment = new HashMap<>();

  FlinkSetup(Path folder) {
    this.folder = folder;
    options.put("jobmanager.memory.process.size", "1600m");
    options.put("taskmanager.memory.process.size", "1728m");
    options.put("taskmanager.numberOfTaskSlots", "4");
    options.put("env.java.opts.client", Shell.QUICK_START);
    // So that a killed TaskManager is soon missed, and the REST API is not ten seconds behind.
    options.put("heartbeat.interval", "1s");
    options.put("web.refresh-interval", "250ms");
    options.put("metrics.fetcher.update-interval", "500ms");
  }

  /** Flink options. Addresses, ports and temporary folders stay the rig's, whatever these say. */
  public FlinkSetup options(Map<String, String> more) {
    options.putAll(more);
    return this;
  }

  public FlinkSetup option(String key, String value) {
    return options(Map.of(key, value));
  }

  /** Variables for every process, the client's too. */
  public FlinkSetup environment(Map<String, String> more) {
    environment.putAll(more);
    return this;
  }

  /** Turns on the Prometheus reporter, unless the options have one. Its ports are the rig's. */
  public FlinkSetup prometheus() {
    return prometheusReporter() != null
        ? this
        : option(
            "metrics.reporter.prometheus.factory.class",
            "org.apache.flink.metrics.prometheus.PrometheusReporterFactory");
  }

  /** Starts a JobManager and one TaskManager, and waits for both. */
  public FlinkCluster session() throws IOException {
    FlinkCluster cluster = start(List.of("jobmanager.sh", "start-foreground"));
    try {
      cluster.awaitTaskManagers();
    } catch (RuntimeException | AssertionError e) {
      cluster.close();
      throw e;
    }
    return cluster;
  }

  /** Starts the jar in application mode, with one TaskManager. It waits for nothing. */
  public FlinkCluster application(List<String> arguments) throws IOException {
    return start(
        List.of(
            "standalone-job.sh",
            "start-foreground",
            "--jars",
            "local://" + Artifacts.jar(),
            "--job-classname",
            "io.tidewater.jobs.cluster.ClusterMain",
            arguments));
  }

  /** Starts nothing, and returns a shell in which {@code start-cluster.sh} starts this cluster. */
  public Shell unstarted() throws IOException {
    return configure(Ports.free());
  }

  private FlinkCluster start(List<Object> jobManager) throws IOException {
    int restPort = Ports.free();
    return new FlinkCluster(
        folder, configure(restPort), restPort, prometheusReporter(), jobManager);
  }

  private Shell configure(int restPort) throws IOException {
    for (String part : List.of("conf", "log", "tmp")) {
      Files.createDirectories(folder.resolve(part));
    }
    writeConfiguration(restPort);
    Shell shell =
        new Shell(folder)
            .with(environment)
            .withPath(Tools.flink().resolve("bin"))
            .with("FLINK_CONF_DIR", folder.resolve("conf"))
            .with("FLINK_LOG_DIR", folder.resolve("log"))
            .with("FLINK_PID_DIR", folder.resolve("tmp"));
    String jvm = Shell.QUICK_START + " -Djava.io.tmpdir=" + folder + "/tmp";
    if (prometheusReporter() != null) {
      jvm += " --add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED";
      jvm += " -Dcom.sun.net.httpserver.HttpServerProvider=" + LoopbackHttp.class.getName();
      shell = shell.with("HADOOP_CLASSPATH", copyLoopbackHttp());
    }
    return shell.with("JVM_ARGS", jvm);
  }

  private void writeConfiguration(int restPort) throws IOException {
    Path stock = Tools.flink().resolve("conf");
    for (String file :
        List.of(
            "log4j.properties", "log4j-cli.properties", "log4j-console.properties", "workers")) {
      Files.write(folder.resolve("conf").resolve(file), Files.readAllBytes(stock.resolve(file)));
    }
    Map<String, String> all = new TreeMap<>(options);
    all.putIfAbsent(
        "env.java.opts.all",
        new YAMLMapper()
            .readTree(stock.resolve("config.yaml").toFile())
            .at("/env/java/opts/all")
            .asText());
    for (String key :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.address",
            "rest.bind-address")) {
      all.put(key, "127.0.0.1");
    }
    all.put("jobmanager.rpc.port", String.valueOf(Ports.free()));
    all.put("rest.port", String.valueOf(restPort));
    all.put("io.tmp.dirs", folder.resolve("tmp").toString());
    StringBuilder text = new StringBuilder();
    all.forEach((key, value) -> text.append(key + ": " + Json.write(value) + "\n"));
    Files.writeString(folder.resolve("conf/config.yaml"), text);
  }

  /** The start of the reporter's keys, or null if there is no reporter. */
  private String prometheusReporter() {
    return options.entrySet().stream()
        .filter(option -> option.getValue().endsWith(".PrometheusReporterFactory"))
        .map(option -> option.getKey().replaceFirst("factory\\.class$", ""))
        .findAny()
        .orElse(null);
  }

  private Path copyLoopbackHttp() throws IOException {
    String name = LoopbackHttp.class.getName().replace('.', '/') + ".class";
    Path copy = folder.resolve("classes").resolve(name);
    Files.createDirectories(copy.getParent());
    try (InputStream bytes = LoopbackHttp.class.getResourceAsStream("/" + name)) {
      Files.write(copy, bytes.readAllBytes());
    }
    return folder.resolve("classes");
  }
}
