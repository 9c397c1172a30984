package io.tidewater.watermarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NeverBackTest {
  private static final String LOOPBACK = "127.0.0.1";

  /** The watermarks under which records came out. */
  private static final Set<Long> SEEN = ConcurrentHashMap.newKeySet();

  @TempDir Path directory;
  private SavepointRestoreSettings restore = SavepointRestoreSettings.none();

  @AutoClose
  private final MiniCluster cluster =
      new MiniCluster(
          new MiniClusterConfiguration.Builder()
              .setConfiguration(new Configuration().set(RestOptions.BIND_ADDRESS, LOOPBACK))
              .setCommonBindAddress(LOOPBACK)
              .withRandomPorts()
              .setNumSlotsPerTaskManager(2)
              .build());

  @Test
  void aRestoreAtAnotherParallelismRepeatsTheWatermarkBeforeItsFirstRecord() throws Exception {
    cluster.start();
    runUntilWatermark(2, 1000, 999);
    assertThat(SEEN).contains(999L);

    runUntilWatermark(1, 5, 999);
    assertThat(SEEN).as("with older events").containsExactly(999L);

    runUntilWatermark(1, 2000, 1999);
    assertThat(SEEN).as("with newer events").isSubsetOf(999L, 1999L);
  }

  /** Ends with a savepoint, from which the next run starts. */
  private void runUntilWatermark(int parallelism, long eventTime, long watermark) throws Exception {
    SEEN.clear();
    var environment = new StreamExecutionEnvironment().setParallelism(parallelism);
    var events =
        environment
            .fromSequence(0, Long.MAX_VALUE - 1)
            .uid("source")
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forMonotonousTimestamps()
                    .withTimestampAssigner((number, stamp) -> eventTime));
    Watermarks.neverBack(events).uid("watermark").process(new NoteWatermark());
    JobGraph job = environment.getStreamGraph().getJobGraph();
    job.setSavepointRestoreSettings(restore);
    cluster.submitJob(job).get();
    await().atMost(Duration.ofSeconds(30)).until(() -> SEEN.contains(watermark));
    // A savepoint is refused until every task is running.
    String savepoint =
        await()
            .atMost(Duration.ofSeconds(30))
            .ignoreExceptions()
            .until(
                () ->
                    cluster
                        .stopWithSavepoint(
                            job.getJobID(),
                            directory.toUri().toString(),
                            false,
                            SavepointFormatType.CANONICAL)
                        .get(),
                path -> !path.isEmpty());
    restore = SavepointRestoreSettings.forPath(savepoint);
  }

  private static final class NoteWatermark extends ProcessFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Long number, Context context, Collector<Long> out) {
      SEEN.add(context.timerService().currentWatermark());
    }
  }
}
