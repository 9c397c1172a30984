package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.ResumePoint;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a group's open windows, from the pieces that {@link PreAggregate} sends. It remembers the
 * watermark, which Flink forgets in a restore, so that a closed window is never written again.
 */
abstract class WindowProcessor
    extends KeyedProcessFunction<String, Tuple4<String, Long, Long, byte[]>, RowData>
    implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;

  final Rollup rollup;

  /**
   * Whether the results are first looked at when a piece comes, and there is no state to restore.
   */
  boolean startsLazily;

  private final String shape;
  private final ResumePoint.Lookup results;
  private transient @Nullable ListState<Tuple2<Long, String>> state;
  private transient @Nullable Aggregator aggregator;
  private transient long atStart;
  private transient long watermark;
  private transient boolean hasStarted;

  WindowProcessor(Rollup rollup, ResumePoint.Lookup results) {
    this.rollup = rollup;
    this.shape = StateShape.of(rollup);
    this.results = results;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    aggregator = new Aggregator(rollup);
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>(
                    "watermark-v1", Types.<Tuple2<Long, String>>TUPLE(Types.LONG, Types.STRING)));
    if (startsLazily) {
      return;
    }
    // The results may be ahead of the state, which is then an old savepoint.
    start();
    for (Tuple2<Long, String> stored : state.get()) {
      if (!stored.f1.equals(shape)) {
        throw new SuppressRestartsException(
            new IllegalStateException(
                "The open windows in Flink's state are of the rollup [%s], but the job's is [%s]. Start without that state (--from-table)."
                    .formatted(stored.f1, shape)));
      }
      atStart = Math.max(atStart, stored.f0);
    }
    watermark = atStart;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    Objects.requireNonNull(state).update(List.of(Tuple2.of(watermark, shape)));
  }

  Aggregator aggregator() {
    return Objects.requireNonNull(aggregator);
  }

  /** Windows that had closed by this watermark are in the results already. */
  long watermarkAtStart() {
    start();
    return atStart;
  }

  long watermark(Context context) {
    start();
    watermark =
        Math.max(watermark, Micros.ofFlinkWatermark(context.timerService().currentWatermark()));
    return watermark;
  }

  private void start() {
    if (!hasStarted) {
      hasStarted = true;
      atStart = Micros.ofMillis(results.find().watermark());
      watermark = atStart;
    }
  }
}
