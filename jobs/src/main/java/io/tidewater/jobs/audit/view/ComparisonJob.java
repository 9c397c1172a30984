package io.tidewater.jobs.audit.view;

import io.tidewater.jobs.view.query.QueryEnds;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.changes.SnapshotScan;
import io.tidewater.sinks.view.ViewProgress;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a view's query over given snapshots of its inputs, and compares the result with a snapshot
 * of the view.
 *
 * @param view with the columns of the query's result
 */
record ComparisonJob(
    ViewQuery query,
    ViewProgress progress,
    ReadableTable view,
    long snapshot,
    SerializableSupplier<Map<String, String>> catalog,
    RowTexts texts,
    int limit)
    implements FlinkJob {
  @Override
  public void insistOn(Configuration settings) {
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    settings.set(PipelineOptions.AUTO_GENERATE_UIDS, true);
    // Restarts cannot bring back a file that has expired meanwhile.
    settings.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
    settings.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 2);
    settings.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    var ends = new Ends(environment);
    query.addTo(environment, ends);
    return Objects.requireNonNull(ends.count);
  }

  private final class Ends implements QueryEnds {
    private final StreamExecutionEnvironment environment;
    private @Nullable SingleOutputStreamOperator<Void> count;

    Ends(StreamExecutionEnvironment environment) {
      this.environment = environment;
    }

    @Override
    public DataStream<RowData> read(ReadableTable input) {
      Long reached = Objects.requireNonNull(progress.inputs().get(input.name())).snapshot();
      return SnapshotScan.of(environment, catalog, input, reached);
    }

    @Override
    public DataStreamSink<?> write(DataStream<RowData> rows) {
      TypeInformation<RowTally> type = TypeInformation.of(RowTally.class);
      DataStream<RowTally> found =
          SnapshotScan.of(environment, catalog, view, snapshot)
              .map(texts::found, type)
              .name("The view's rows");
      count =
          rows.map(texts::expected, type)
              .name("The query's rows")
              .union(found)
              .keyBy(RowTally::group, Types.STRING)
              .reduce(RowTally::plus)
              .name("Count equal rows")
              .map(RowTally::byKey, type)
              .name("Cancel those of both")
              .keyBy(RowTally::group, Types.STRING)
              .reduce(RowTally::plus)
              .name("Pair the rest by key")
              .transform("Count the faults", Types.VOID, new FinalCount(limit))
              .forceNonParallel();
      return count.sinkTo(new DiscardingSink<>()).setParallelism(1);
    }
  }
}
