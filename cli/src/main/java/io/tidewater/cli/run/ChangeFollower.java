package io.tidewater.cli.run;

import io.tidewater.cli.scan.ChangeLine;
import io.tidewater.cli.scan.HeldChanges;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.sinks.changes.TableChangeSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** Prints a table's changes as they come, from a job on a Flink cluster in this process. */
public final class ChangeFollower {
  private static final Map<String, HeldChanges> OUTPUTS = new ConcurrentHashMap<>();
  private static final long CLOSE_SECONDS = 15;

  private ChangeFollower() {}

  /**
   * Returns when it is asked to stop.
   *
   * @param scratch an empty directory, for the job's copy of the table
   */
  public static void follow(
      TableChangeSource source,
      Path scratch,
      Terminal terminal,
      CompletableFuture<Void> stop,
      Path log)
      throws Exception {
    Configuration settings = MiniClusterSettings.of(scratch.resolve("checkpoints"), scratch);
    settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
    settings.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    settings.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
    settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(500));
    // A pager may hold the output up.
    settings.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofDays(7));
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(settings);
    String id = scratch.toString();
    source.read(environment).flatMap(new Holding(id), Types.VOID).name("Print").uid("print");
    JobGraph graph = environment.getStreamGraph().getJobGraph();
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(MiniClusterSettings.LOOPBACK)
                .build());
    try (HeldChanges output =
        new HeldChanges(
            new ChangeLine(source.columns().asStruct(), source.key()), scratch, terminal)) {
      OUTPUTS.put(id, output);
      cluster.start();
      cluster.submitJob(graph).get();
      CompletableFuture<JobResult> result = cluster.requestJobResult(graph.getJobID());
      CompletableFuture.anyOf(stop, result, output.printing()).get();
      if (result.isDone()) {
        throw JobFailures.explain(result.get().getSerializedThrowable().orElseThrow(), log);
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } finally {
      cluster.closeAsync().completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS).join();
      OUTPUTS.remove(id);
    }
  }

  private static final class Holding
      implements FlatMapFunction<RowData, Void>, CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final String id;

    Holding(String id) {
      this.id = id;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws IOException {
      output().restartFrom(context.getRestoredCheckpointId().orElse(0));
    }

    @Override
    public void flatMap(RowData row, Collector<Void> none) throws IOException {
      output().add(row);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws IOException {
      output().seal(context.getCheckpointId());
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      output().printUpTo(checkpoint);
    }

    private HeldChanges output() {
      return Objects.requireNonNull(OUTPUTS.get(id));
    }
  }
}
