package io.tidewater.jobs.view;

import io.tidewater.jobs.view.query.QueryEnds;
import io.tidewater.jobs.view.query.TimeReach;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.Lockstep;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.view.DependentViews;
import io.tidewater.sinks.view.ViewProgress;
import io.tidewater.sinks.view.ViewWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table equal to a query. The table must exist, with the query's columns and the {@link
 * ViewColumns}.
 *
 * @param uuid that of the view's table, with all else outside the plan that its state depends on
 * @param sink from {@link ViewWriter#sink}
 * @param isBounded whether the job ends once it has reached the inputs' snapshots of its start
 * @param scratch null for the temporary directory
 */
public record ViewJob(
    ViewQuery query,
    String table,
    String uuid,
    SerializableSupplier<Map<String, String>> catalog,
    TableSink sink,
    boolean isBounded,
    @Nullable Path scratch)
    implements FlinkJob {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  @Override
  public void insistOn(Configuration settings) {
    settings.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    // Chained to a total or a top-N, an operator would be saved as one that can never be parallel.
    settings.set(
        PipelineOptions.OPERATOR_CHAINING_CHAIN_OPERATORS_WITH_DIFFERENT_MAX_PARALLELISM, false);
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    TimeReach reach = query.reach();
    Wiring wiring =
        new Wiring(
            reach == null
                ? new Lockstep(environment, query.inputs(), reading(environment))
                : new Lockstep(
                    environment,
                    query.inputs(),
                    reading(environment),
                    reach.timeColumns(),
                    // A copy of a changed row may be a reach away, and its own rows another.
                    reach.reach().multipliedBy(countsLoadedRows() ? 2 : 1)));
    query.addTo(environment, wiring);
    // The planner's streams belong to a stand-in for the environment, which drops what is added.
    return new SingleOutputStreamOperator<>(environment, wiring.finish().getTransformation()) {};
  }

  private boolean countsLoadedRows() {
    TimeReach reach = query.reach();
    return reach != null && reach.isInResult() && query.key().columns().isEmpty();
  }

  private Lockstep.Settings reading(StreamExecutionEnvironment environment) {
    Duration interval = Duration.ofMillis(environment.getCheckpointInterval());
    return new Lockstep.Settings(
        "inputs",
        catalog,
        nextGeneration(catalog, table, List.copyOf(query.inputs()), interval),
        interval.compareTo(BETWEEN_LOOKS) < 0 ? interval : BETWEEN_LOOKS,
        isBounded,
        Long.MAX_VALUE,
        scratch);
  }

  private static SerializableSupplier<Integer> nextGeneration(
      SerializableSupplier<Map<String, String>> catalog,
      String table,
      List<ReadableTable> inputs,
      Duration interval) {
    return () -> {
      try (Catalogs.OpenCatalog open = Catalogs.open(catalog.get())) {
        int generation =
            ViewProgress.nextGeneration(open.catalog().loadTable(TableIdentifier.parse(table)));
        DependentViews.register(open.catalog(), table, generation, inputs, interval);
        return generation;
      }
    };
  }

  private final class Wiring implements QueryEnds {
    private final Lockstep inputs;
    private final List<ReadableTable> scans = new ArrayList<>();
    private @Nullable SingleOutputStreamOperator<Change> changes;
    private @Nullable DataStreamSink<?> written;

    Wiring(Lockstep inputs) {
      this.inputs = inputs;
    }

    @Override
    public DataStream<RowData> read(ReadableTable input) {
      scans.add(input);
      return inputs.changesOf(input, Lockstep.Duplicates.STOP, "input-" + scans.size());
    }

    @Override
    public DataStreamSink<?> write(DataStream<RowData> rows) {
      changes = ViewWriter.changes(rows, inputs, query.key(), countsLoadedRows(), table, sink);
      written = sink.write(changes);
      return written;
    }

    @Override
    public DataStream<?> steps() {
      return inputs.steps();
    }

    SingleOutputStreamOperator<Change> finish() {
      PlanUids.assign(
          Objects.requireNonNull(written).getTransformation(),
          List.of(
                  EnvironmentInformation.getVersion().replaceFirst("\\.\\d+$", ""),
                  uuid,
                  // The operators' descriptions lose what looks like a node's number, such as a
                  // LIMIT.
                  query.sql().strip(),
                  query.key(),
                  query.columns(),
                  String.valueOf(query.reach()),
                  scans)
              .toString());
      return Objects.requireNonNull(changes);
    }
  }
}
