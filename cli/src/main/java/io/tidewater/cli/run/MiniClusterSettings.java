package io.tidewater.cli.run;

import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.jobgraph.DistributionPattern;
import org.apache.flink.runtime.jobgraph.JobEdge;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** The Flink options of the embedded cluster. */
public final class MiniClusterSettings {

  /** The buffers between tasks grow with the square of the parallelism. */
  public static final int MAX_PARALLELISM = 64;

  static final String LOOPBACK = "127.0.0.1";
  private static final int RESTARTS_IN_A_ROW = 3;
  private static final int SPARE_BUFFERS = 256;

  private MiniClusterSettings() {}

  /** The options that the pipeline file may override. */
  static Configuration of(Path run, Path scratch) {
    Configuration local = new Configuration();
    local.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, uri(run));
    local.set(CoreOptions.TMP_DIRS, scratch.toString());
    local.set(ClusterOptions.PROCESS_WORKING_DIR_BASE, scratch.toString());
    local.set(WebOptions.TMP_DIR, scratch.toString());
    local.set(WebOptions.SUBMIT_ENABLE, false);
    local.set(RestOptions.BIND_PORT, "0");
    local.set(RestOptions.ADDRESS, LOOPBACK);
    local.set(RestOptions.BIND_ADDRESS, LOOPBACK);
    local.set(JobManagerOptions.BIND_HOST, LOOPBACK);
    local.set(TaskManagerOptions.BIND_HOST, LOOPBACK);
    local.set(TaskManagerOptions.HOST, LOOPBACK);
    // All is in one process, so a missed heartbeat means only that the machine slept.
    local.set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(7));
    local.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    local.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, RESTARTS_IN_A_ROW);
    local.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
        Duration.ofMinutes(3));

    return local;
  }

  /**
   * Gives a job as many network buffers as its parallelism needs, unless the file says how many.
   */
  static void sizeNetworkMemory(Configuration settings) {
    long tasks = settings.get(CoreOptions.DEFAULT_PARALLELISM);
    giveBuffers(settings, SPARE_BUFFERS + 64 * tasks + 4 * tasks * tasks);
  }

  /** A query has any number of shuffles, and of operators that share RocksDB's memory. */
  static void sizeMemoryForQuery(Configuration settings, JobGraph graph) {
    long buffers = SPARE_BUFFERS;
    for (JobVertex vertex : graph.getVertices()) {
      for (JobEdge edge : vertex.getInputs()) {
        long senders = edge.getSource().getProducer().getParallelism();
        long receivers = vertex.getParallelism();
        long channels =
            edge.getDistributionPattern() == DistributionPattern.ALL_TO_ALL
                ? senders * receivers
                : Math.max(senders, receivers);
        // A channel needs one buffer to send and two to receive, and each task a few to spare.
        buffers += 3 * channels + 4 * (senders + receivers);
      }
    }
    giveBuffers(settings, buffers);
    if (!settings.contains(TaskManagerOptions.MANAGED_MEMORY_SIZE)) {
      settings.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(512));
    }
  }

  private static void giveBuffers(Configuration settings, long buffers) {
    if (!settings.contains(TaskManagerOptions.NETWORK_MEMORY_MAX)) {
      long buffer = settings.get(TaskManagerOptions.MEMORY_SEGMENT_SIZE).getBytes();
      MemorySize network = new MemorySize(buffers * buffer);
      settings.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
      settings.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    }
  }

  /** A cluster on the loopback address, which is yet to be started. */
  static MiniCluster cluster(Configuration settings, int slots) {
    return new MiniCluster(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(settings)
            .setCommonBindAddress(LOOPBACK)
            .setNumTaskManagers(1)
            .setNumSlotsPerTaskManager(slots)
            .build());
  }

  /** Flink takes what follows the scheme as it is, without decoding it. */
  public static String uri(Path path) {
    return "file://" + path.toAbsolutePath();
  }
}
