package io.tidewater.testing.deployment.leaks;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Site;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A session cluster that takes jobs as it does from the operator: main runs in the JobManager. */
final class Session {
  private final FlinkCluster cluster;
  private final Path checkpoints;

  Session(Site site) throws IOException {
    checkpoints = site.folder().resolve("checkpoints");
    Path uploads = site.folder().resolve("uploads");
    Files.createSymbolicLink(
        Files.createDirectories(uploads.resolve("flink-web-upload")).resolve("jobs.jar"),
        Artifacts.jar());
    cluster =
        site.startSession(
            site.flink()
                .environment(Map.of("TIDEWATER_SECRET", "a secret that is long enough for erasing"))
                .option("web.upload.dir", uploads.toString())
                .option("execution.checkpointing.dir", checkpoints.toUri().toString())
                .option("execution.checkpointing.tolerable-failed-checkpoints", "0")
                .option("restart-strategy.type", "fixed-delay")
                .option("restart-strategy.fixed-delay.attempts", "1000")
                .option("restart-strategy.fixed-delay.delay", "100ms")
                // Flink keeps a job's jar for an hour, and the JVM what is softly held for as long.
                .option("blob.service.cleanup.interval", "1")
                .option("env.java.opts.jobmanager", "-XX:SoftRefLRUPolicyMSPerMB=0")
                .option("env.java.opts.taskmanager", "-XX:SoftRefLRUPolicyMSPerMB=0"));
  }

  FlinkCluster cluster() {
    return cluster;
  }

  /** Returns the job's id. */
  String submit(Object... arguments) {
    List<String> words = Stream.of(arguments).map(String::valueOf).toList();
    String request = Json.write(Map.of("programArgsList", words));
    return Json.read(cluster.request("POST", "/jars/jobs.jar/run", request)).get("jobid").asText();
  }

  /** Fails all of a job's tasks and its enumerator, by a file where a checkpoint is to go. */
  void failOver(String job) {
    long before = restores(job);
    cluster.await("a checkpoint to block", () -> block(job));
    cluster.await("a restart", () -> restores(job) > before);
  }

  Footprint jobManager() throws IOException {
    return Footprint.of(cluster.jobManager(), cluster.folder());
  }

  Footprint taskManager() throws IOException {
    return Footprint.of(cluster.taskManagers().get(0), cluster.folder());
  }

  /** The files in both processes' temporary folder, but for Flink's short history of jobs. */
  List<String> temporaryFiles() throws IOException {
    Path folder = cluster.folder().resolve("tmp");
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString())
          .filter(name -> !name.startsWith("executionGraphStore"))
          .toList();
    }
  }

  private long restores(String job) {
    return cluster.get("/jobs/" + job + "/checkpoints").at("/counts/restored").asLong();
  }

  private boolean block(String job) throws IOException {
    long newest;
    try (Stream<Path> all = Files.list(checkpoints.resolve(job))) {
      newest =
          all.map(path -> path.getFileName().toString())
              .filter(name -> name.startsWith("chk-"))
              .mapToLong(name -> Long.parseLong(name.substring("chk-".length())))
              .max()
              .orElseThrow();
    }
    try {
      Files.createFile(checkpoints.resolve(job).resolve("chk-" + (newest + 2)));
      return true;
    } catch (FileAlreadyExistsException jobWasFaster) {
      return false;
    }
  }
}
