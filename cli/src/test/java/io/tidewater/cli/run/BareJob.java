package io.tidewater.cli.run;

import static org.awaitility.Awaitility.await;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.JobStart;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.operators.source.TopicSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * A job that is handled as on a cluster, without the command's own checks. It reads what Kafka has,
 * and takes no checkpoints by itself.
 */
public final class BareJob implements AutoCloseable {
  private static final Duration NEVER = Duration.ofDays(1);

  private final Path directory;
  private final JobGraph graph;
  private final Gauges gauges;
  private final MiniCluster cluster;

  /** For the {@code live} job, or else for repair. Its files go under the directory. */
  public BareJob(Pipeline pipeline, String role, Path parent) throws IOException {
    directory = Files.createTempDirectory(parent, role);
    boolean isLive = role.equals("live");
    var topics =
        new SourceTopics(
            pipeline.kafka(),
            isLive ? pipeline.source().topics() : List.of(pipeline.late().topic()));
    var options =
        new RunOptions(
            RunOptions.OnMissing.STOP,
            topics.committedEnds(),
            RunOptions.AtPause.WAIT,
            RunOptions.OpenWindows.KEEP,
            directory);
    FlinkJob job = isLive ? Jobs.live(pipeline, options) : Jobs.repair(pipeline, options);

    Configuration settings =
        new JobStart(isLive ? JobRole.LIVE : JobRole.REPAIR, null, 1)
            .settings(pipeline, MiniClusterSettings.of(directory, directory));
    settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, NEVER);
    settings.set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, NEVER);
    // State that is small enough to go into _metadata takes its absolute path along.
    settings.set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ZERO);
    var environment = new StreamExecutionEnvironment(settings);
    job.addTo(environment);
    graph = environment.getStreamGraph().getJobGraph();
    gauges = Gauges.attachTo(settings);
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(MiniClusterSettings.LOOPBACK)
                .build());
  }

  /** Starts from the table, and takes a canonical savepoint, whose commit Flink does not make. */
  public Path savepoint() throws Exception {
    catchUp(null);
    String location =
        cluster
            .triggerSavepoint(
                graph.getJobID(),
                MiniClusterSettings.uri(directory),
                false,
                SavepointFormatType.CANONICAL)
            .get();
    return Path.of(location.substring("file:".length()));
  }

  /** Restores the savepoint, and commits what Kafka has. */
  public void restore(Path savepoint) throws Exception {
    catchUp(savepoint);
    cluster
        .stopWithSavepoint(
            graph.getJobID(), MiniClusterSettings.uri(directory), false, SavepointFormatType.NATIVE)
        .get();
  }

  private void catchUp(@Nullable Path savepoint) throws Exception {
    if (savepoint != null) {
      graph.setSavepointRestoreSettings(
          SavepointRestoreSettings.forPath(MiniClusterSettings.uri(savepoint)));
    }
    cluster.start();
    cluster.submitJob(graph).get();
    CompletableFuture<JobResult> result = cluster.requestJobResult(graph.getJobID());
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(25))
        .until(() -> result.isDone() || isCaughtUp());
    if (result.isDone()) {
      result.get().toJobExecutionResult(BareJob.class.getClassLoader());
    }
  }

  private boolean isCaughtUp() throws Exception {
    if (gauges.values("", TopicSource.BEHIND_METRIC).noneMatch(behind -> behind == 0)) {
      return false;
    }
    for (var task : cluster.getExecutionGraph(graph.getJobID()).get().getAllExecutionVertices()) {
      if (task.getExecutionState() != ExecutionState.RUNNING) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void close() {
    try (gauges) {
      cluster.closeAsync().join();
    }
  }
}
