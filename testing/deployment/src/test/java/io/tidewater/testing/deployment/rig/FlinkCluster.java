package io.tidewater.testing.deployment.rig;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stock Flink distribution, run by its own scripts, with {@code conf}, {@code log} and {@code
 * tmp} in a folder of its own: {@code FlinkCluster.in(folder).options(...).session()}.
 */
public final class FlinkCluster implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final List<String> ENDED = List.of("FINISHED", "CANCELED", "FAILED");

  private final Path folder;
  private final Shell shell;
  private final int restPort;
  private final @Nullable String reporter;
  private final List<Object> jobManagerCommand;
  private final List<Child> taskManagers = new ArrayList<>();
  private final Map<Child, Integer> prometheusPorts = new HashMap<>();
  private Child jobManager;

  public static FlinkSetup in(Path folder) {
    return new FlinkSetup(folder);
  }

  FlinkCluster(
      Path folder, Shell shell, int restPort, @Nullable String reporter, List<Object> command) {
    this.folder = folder;
    this.shell = shell;
    this.restPort = restPort;
    this.reporter = reporter;
    jobManagerCommand = command;
    jobManager = launch("jobmanager", command);
    startTaskManager();
  }

  public Path folder() {
    return folder;
  }

  /** A shell in which {@code flink} talks to this cluster. */
  public Shell shell() {
    return shell;
  }

  public Child jobManager() {
    return jobManager;
  }

  /** Those that are alive, oldest first. Closing one is {@code kill -9}. */
  public List<Child> taskManagers() {
    return taskManagers.stream().filter(Child::isAlive).toList();
  }

  /** Starts one more, and does not wait for it. */
  public Child startTaskManager() {
    Child started =
        launch("taskmanager-" + taskManagers.size(), List.of("taskmanager.sh", "start-foreground"));
    taskManagers.add(started);
    return started;
  }

  /** Kills the JobManager, starts it as before, and does not wait for it. */
  public void restartJobManager() {
    jobManager.close();
    jobManager = launch("jobmanager", jobManagerCommand);
  }

  /** Waits until the JobManager knows as many TaskManagers as are alive. */
  public void awaitTaskManagers() {
    await(
        "the TaskManagers",
        () -> Math.max(1, taskManagers().size()) == get("/overview").get("taskmanagers").asInt());
  }

  /** Runs {@code flink run -d} with options before the jar and arguments after it. */
  public Shell.Result submit(List<String> flinkOptions, Object... arguments) {
    Shell.Result result =
        shell.run("flink", "run", "-d", flinkOptions, Artifacts.jar(), List.of(arguments));
    assertThat(result.all())
        .as("what the client prints as it exits")
        .doesNotContain("Exception in thread", "NoClassDefFoundError");
    return result;
  }

  /** The newest job of that name, as {@code /jobs/overview} has it. */
  public Optional<JsonNode> job(String name) {
    return get("/jobs/overview")
        .get("jobs")
        .valueStream()
        .filter(job -> job.get("name").asText().equals(name))
        .max(Comparator.comparingLong(job -> job.get("start-time").asLong()));
  }

  /** Waits until the newest job of that name is in a state, and returns its id. */
  public String awaitJob(String name, String state) {
    await(
        "'" + name + "' to be " + state,
        () -> {
          JsonNode job = job(name).orElseThrow();
          String now = job.get("state").asText();
          if (!now.equals(state) && ENDED.contains(now)) {
            throw new AssertionError(
                name + " is " + now + ": " + failures(job.get("jid").asText()));
          }
          return now.equals(state);
        });
    return job(name).orElseThrow().get("jid").asText();
  }

  /** The stack traces of a job's failures, newest first. */
  public List<String> failures(String jobId) {
    return get("/jobs/" + jobId + "/exceptions")
        .at("/exceptionHistory/entries")
        .valueStream()
        .map(entry -> entry.get("stacktrace").asText())
        .toList();
  }

  /** Flink refuses a checkpoint until then, which includes building the writers' indexes. */
  public void awaitAllTasks(String name) {
    await(
        "all tasks",
        () -> {
          JsonNode tasks = job(name).orElseThrow().get("tasks");
          return tasks.get("running").equals(tasks.get("total"));
        });
  }

  /** Starts one, and does not wait for it. */
  public void checkpoint(String jobId) {
    request("POST", "/jobs/" + jobId + "/checkpoints", "{}");
  }

  public void cancel(String jobId) {
    request("PATCH", "/jobs/" + jobId + "?mode=cancel", "");
    await("the end", () -> ENDED.contains(get("/jobs/" + jobId).get("state").asText()));
  }

  /** Waits for a condition, which may throw an exception meanwhile, while the JobManager lives. */
  public void await(String what, Callable<Boolean> condition) {
    jobManager.await(what, condition);
  }

  public String url() {
    return "http://127.0.0.1:" + restPort;
  }

  /** Asks the REST API, as in {@code get("/jobs/overview")}. */
  public JsonNode get(String path) {
    return Json.read(request("GET", path, ""));
  }

  /** Asks the REST API, and throws unless it succeeds. */
  public String request(String method, String path, String body) {
    return send(method, url() + path, body);
  }

  /** What the Prometheus reporters of all living processes show. */
  public String scrape() {
    return Stream.concat(Stream.of(jobManager), taskManagers().stream())
        .map(process -> send("GET", "http://127.0.0.1:" + prometheusPort(process) + "/metrics", ""))
        .collect(joining());
  }

  public int prometheusPort(Child process) {
    return Optional.ofNullable(prometheusPorts.get(process))
        .orElseThrow(() -> new IllegalStateException("Start the cluster with prometheus()."));
  }

  /** All that the processes and the latest client have logged or printed. */
  public String logs() {
    try (Stream<Path> files = Files.list(folder.resolve("log"))) {
      return files
          .filter(file -> file.toString().endsWith(".out") || file.toString().contains("-client-"))
          .sorted()
          .map(Child::read)
          .collect(joining());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    taskManagers.forEach(Child::close);
    jobManager.close();
  }

  private Child launch(String name, List<Object> command) {
    List<Object> words = new ArrayList<>(command);
    int port = Ports.free();
    if (reporter != null) {
      words.addAll(2, List.of("-D", reporter + "port=" + port));
    }
    Child started = shell.start(folder.resolve("log/" + name + ".out"), words.toArray());
    if (reporter != null) {
      prometheusPorts.put(started, port);
    }
    return started;
  }

  private static String send(String method, String url, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(Duration.ofMinutes(1))
            .method(
                method, body.isEmpty() ? BodyPublishers.noBody() : BodyPublishers.ofString(body))
            .build();
    try {
      HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
      if (response.statusCode() / 100 != 2) {
        throw new IOException(url + " answered " + response.statusCode() + ": " + response.body());
      }
      return response.body();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
