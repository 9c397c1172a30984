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

/** The Flink options of the embedded cluster. */
public final class MiniClusterSettings {

  /** The buffers between tasks grow with the square of the parallelism. */
  public static final int MAX_PARALLELISM = 64;

  static final String LOOPBACK = "127.0.0.1";
  private static final int RESTARTS_IN_A_ROW = 3;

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
    if (!settings.contains(TaskManagerOptions.NETWORK_MEMORY_MAX)) {
      long buffer = settings.get(TaskManagerOptions.MEMORY_SEGMENT_SIZE).getBytes();
      MemorySize network = new MemorySize((256 + 64 * tasks + 4 * tasks * tasks) * buffer);
      settings.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
      settings.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    }
  }

  /** Flink takes what follows the scheme as it is, without decoding it. */
  public static String uri(Path path) {
    return "file://" + path.toAbsolutePath();
  }
}
