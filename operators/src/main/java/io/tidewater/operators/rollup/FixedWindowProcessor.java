package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.Aggregator.Totals;
import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.ResumePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Tumbling and sliding windows. A slice is kept until the last of its windows has closed. */
final class FixedWindowProcessor extends WindowProcessor {
  private static final long serialVersionUID = 1L;
  private static final int FEW_SLICES = 64;

  private transient @Nullable MapState<Long, byte[]> slices;
  private transient @Nullable FixedWindowGrid grid;

  FixedWindowProcessor(Rollup rollup, ResumePoint.Lookup results) {
    super(rollup, results);
  }

  @Override
  public void open(OpenContext context) {
    grid = new WindowTimes(rollup).grid;
    slices =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    "slices", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
  }

  @Override
  public void processElement(
      Tuple4<String, Long, Long, byte[]> piece, Context context, Collector<RowData> results)
      throws Exception {
    long start = piece.f1;
    long watermark = watermark(context);
    byte[] before = slices().get(start);
    if (before == null) {
      slices().put(start, piece.f3);
      context
          .timerService()
          .registerEventTimeTimer(Micros.timerFor(grid().closingOf(grid().lastEnd(start))));
    } else {
      Totals totals = aggregator().newTotals();
      totals.merge(before);
      totals.merge(piece.f3);
      slices().put(start, totals.toBytes());
    }
    for (Span window : grid().windowsAt(start)) {
      if (window.end() > watermark) {
        if (before == null) {
          context.timerService().registerEventTimeTimer(Micros.timerFor(window.end()));
        }
      } else if (grid().closingOf(window.end()) > watermark) {
        emit(piece.f0, window, results);
      }
    }
  }

  @Override
  public void onTimer(long timer, OnTimerContext context, Collector<RowData> results)
      throws Exception {
    watermark(context);
    long now = Micros.ofFlinkWatermark(timer);
    Span window = grid().windowEndingAt(now);
    if (window != null && grid().closingOf(window.end()) > watermarkAtStart()) {
      emit(context.getCurrentKey(), window, results);
    }
    Span closed = grid().windowClosingAt(now);
    if (closed != null) {
      for (long start : slicesIn(closed)) {
        if (grid().lastEnd(start) <= closed.end()) {
          slices().remove(start);
        }
      }
    }
  }

  private void emit(String group, Span window, Collector<RowData> results) throws Exception {
    Totals totals = aggregator().newTotals();
    for (long start : slicesIn(window)) {
      byte[] slice = slices().get(start);
      if (slice != null) {
        totals.merge(slice);
      }
    }
    if (!totals.isEmpty()) {
      results.collect(totals.toRow(group, window, 0));
    }
  }

  /**
   * Those that may be there. While a table is rebuilt a group has very many, so avoid listing them.
   */
  private List<Long> slicesIn(Span window) throws Exception {
    if (grid().slicesInWindow() <= FEW_SLICES) {
      return grid().sliceStartsIn(window);
    }
    List<Long> starts = new ArrayList<>();
    for (long start : slices().keys()) {
      if (start >= window.start() && start < window.end()) {
        starts.add(start);
      }
    }
    return starts;
  }

  private MapState<Long, byte[]> slices() {
    return Objects.requireNonNull(slices);
  }

  private FixedWindowGrid grid() {
    return Objects.requireNonNull(grid);
  }
}
