package io.tidewater.sinks.changes;

import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.TimeBound;
import io.tidewater.sinks.internal.changes.TimeColumn;
import io.tidewater.sinks.internal.flink.changes.ChangePairing;
import io.tidewater.sinks.internal.flink.changes.CountedRow;
import io.tidewater.sinks.internal.flink.changes.FileRows;
import io.tidewater.sinks.internal.flink.changes.Following;
import io.tidewater.sinks.internal.flink.changes.Planned;
import io.tidewater.sinks.internal.flink.changes.StepReader;
import io.tidewater.sinks.internal.flink.changes.StepSource;
import io.tidewater.sinks.internal.flink.changes.TableRead;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the changes of several tables in steps. A step takes all of them to their newest snapshots,
 * and no checkpoint comes in the middle of one.
 *
 * <pre>
 * steps ─ orders, by file ─ files' rows ─ rows, by key ─ pairing ─ a table's changelog
 * </pre>
 */
@Internal
public final class Lockstep {
  /**
   * A gauge that is 1 until the changes up to the tables' snapshots at the start are on their way.
   */
  public static final String STARTING_METRIC = StepReader.STARTING_METRIC;

  /**
   * How the tables are read.
   *
   * @param nextGeneration asked when the job starts without state
   * @param firstRows about the most rows of a table that each task reads in one step, until it has
   *     once been read whole
   * @param scratch null for the temporary directory of the machine that runs the task
   */
  public record Settings(
      String uid,
      SerializableSupplier<Map<String, String>> catalog,
      SerializableSupplier<Integer> nextGeneration,
      Duration betweenLooks,
      boolean isBounded,
      long firstRows,
      @Nullable Path scratch) {}

  private final List<FollowedTable> tables;
  private final Settings settings;
  private final Map<String, String> timeColumns;
  private final DataStream<Planned> planned;
  private final DataStream<InputStep> steps;

  /**
   * Adds the source to the job.
   *
   * @throws IllegalStateException if checkpoints are unaligned or at-least-once
   */
  public Lockstep(
      StreamExecutionEnvironment environment, List<ReadableTable> read, Settings settings) {
    this(environment, read, settings, Map.of(), Duration.ZERO);
  }

  /**
   * The same, for a view whose results are made of rows that lie close in time. Its state then has
   * only the rows around the times where new ones arrive.
   *
   * @param timeColumns a timestamp column for each table, by the table's name; none for no bound
   * @param reach how far apart those rows may be
   */
  public Lockstep(
      StreamExecutionEnvironment environment,
      List<ReadableTable> read,
      Settings settings,
      Map<String, String> timeColumns,
      Duration reach) {
    this.timeColumns = timeColumns;
    requireAlignedStreaming(environment);
    this.tables = read.stream().map(ReadableTable::followed).toList();
    this.settings = settings;
    int tasks = Math.max(1, environment.getParallelism());
    Following following =
        new Following(
            settings.catalog,
            tables,
            settings.nextGeneration,
            settings.betweenLooks,
            settings.isBounded,
            environment.getCheckpointConfig().isCheckpointingEnabled(),
            Math.min(settings.firstRows, Long.MAX_VALUE / tasks) * tasks,
            tasks,
            environment.getMaxParallelism() >= tasks
                ? environment.getMaxParallelism()
                : KeyGroupRangeAssignment.computeDefaultMaxParallelism(tasks),
            timeColumns.isEmpty()
                ? null
                : new TimeBound(
                    read.stream()
                        .map(
                            table ->
                                new TimeColumn(
                                    table
                                        .columns()
                                        .asStruct()
                                        .field(timeColumns.get(table.name()))))
                        .toList(),
                    reach));
    this.planned =
        environment
            .fromSource(
                new StepSource(following),
                WatermarkStrategy.noWatermarks(),
                "Snapshots of "
                    + String.join(", ", read.stream().map(ReadableTable::name).toList()),
                TypeInformation.of(Planned.class))
            .uid(settings.uid + "-snapshots")
            .forceNonParallel();
    this.steps =
        planned
            .<InputStep>flatMap(
                (each, out) -> Optional.ofNullable(each.step()).ifPresent(out::collect),
                TypeInformation.of(InputStep.class))
            .name("Steps")
            .uid(settings.uid + "-steps")
            .forceNonParallel()
            .broadcast();
  }

  /** Whether a changelog may have two rows with one key. */
  public enum Duplicates {
    PASS,
    STOP
  }

  /**
   * The changelog of one of the tables, or of a {@link ReadableTable#select selection} of its
   * columns. A table may be read more than once, each time with its own uid.
   */
  public DataStream<RowData> changesOf(ReadableTable table, Duplicates duplicates, String uid) {
    int input = tables.stream().map(FollowedTable::name).toList().indexOf(table.name());
    TableRead read =
        new TableRead(
            settings.catalog,
            tables.get(input),
            table.columns(),
            table.key(),
            duplicates == Duplicates.STOP && !table.key().isEmpty(),
            scratch(),
            timeColumns.isEmpty()
                ? -1
                : SinkLayout.position(
                    table.columns(), Objects.requireNonNull(timeColumns.get(table.name()))));
    return planned
        .<FileOrder>flatMap(
            (each, out) ->
                Optional.ofNullable(each.order())
                    .filter(order -> order.input() == input)
                    .ifPresent(out::collect),
            TypeInformation.of(FileOrder.class))
        .name("Files of " + table.name())
        .uid(uid + "-files")
        .forceNonParallel()
        .keyBy(FileOrder::number, Types.INT)
        .process(new FileRows(read), TypeInformation.of(CountedRow.class))
        .name("Rows of " + table.name())
        .uid(uid + "-rows")
        .keyBy(CountedRow::route, Types.INT)
        .connect(steps)
        .transform(
            "Changes of " + table.name(),
            InternalTypeInfo.of(read.rowType()),
            new ChangePairing(read, tables.size() == 1))
        .uid(uid + "-changes");
  }

  /** Each step, for every task of an operator. */
  public DataStream<InputStep> steps() {
    return steps;
  }

  /** The directory for what does not fit in memory; null for the temporary one. */
  public @Nullable String scratch() {
    return settings.scratch == null ? null : settings.scratch.toString();
  }

  private static void requireAlignedStreaming(StreamExecutionEnvironment environment) {
    CheckpointConfig checkpoints = environment.getCheckpointConfig();
    String fault = null;
    if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING) {
      fault = "set execution.runtime-mode to STREAMING";
    } else if (checkpoints.isCheckpointingEnabled()
        && checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE) {
      fault = "set execution.checkpointing.mode to EXACTLY_ONCE";
    } else if (checkpoints.isUnalignedCheckpointsEnabled()) {
      fault = "set execution.checkpointing.unaligned.enabled to false";
    }
    if (fault != null) {
      throw new IllegalStateException("A checkpoint must not overtake a table's changes: " + fault);
    }
  }
}
