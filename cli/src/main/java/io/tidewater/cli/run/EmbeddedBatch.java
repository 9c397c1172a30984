package io.tidewater.cli.run;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.Submission;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** Runs a batch job on a Flink cluster in this process. */
public final class EmbeddedBatch {
  private static final int SHUFFLE_BUFFERS = 64;
  private static final long NETWORK_MIB_PER_SLOT = 32;
  private static final long MANAGED_MIB_PER_SLOT = 256;

  private EmbeddedBatch() {}

  /**
   * Returns once the job has finished, and throws if it fails or is stopped.
   *
   * @param scratch takes a folder for the job's shuffles while it runs
   */
  public static JobExecutionResult run(Submission batch, Path scratch, CompletableFuture<Void> stop)
      throws Exception {
    Path folder = Files.createTempDirectory(scratch, "batch-");
    try {
      Configuration local = MiniClusterSettings.of(folder, folder);
      int slots = batch.settings(local).get(CoreOptions.DEFAULT_PARALLELISM);
      MemorySize network = MemorySize.ofMebiBytes(NETWORK_MIB_PER_SLOT * (slots + 1));
      local.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
      local.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
      local.set(
          TaskManagerOptions.MANAGED_MEMORY_SIZE,
          MemorySize.ofMebiBytes(MANAGED_MIB_PER_SLOT * slots));
      local.set(NettyShuffleEnvironmentOptions.NETWORK_SORT_SHUFFLE_MIN_BUFFERS, SHUFFLE_BUFFERS);
      return run(batch, batch.settings(local), slots, stop);
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static JobExecutionResult run(
      Submission batch, Configuration settings, int slots, CompletableFuture<Void> stop)
      throws Exception {
    var environment = new StreamExecutionEnvironment(settings);
    batch.job().addTo(environment);
    JobGraph graph = environment.getStreamGraph().getJobGraph();
    try (var cluster = MiniClusterSettings.cluster(settings, slots)) {
      cluster.start();
      cluster.submitJob(graph).get();
      CompletableFuture<JobResult> result = cluster.requestJobResult(graph.getJobID());
      CompletableFuture.anyOf(result, stop).get();
      if (!result.isDone()) {
        throw CommandException.failed("Stopped before the end.");
      }
      return result.get().toJobExecutionResult(EmbeddedBatch.class.getClassLoader());
    }
  }
}
