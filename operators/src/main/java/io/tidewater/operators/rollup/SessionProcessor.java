package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.Aggregator.Totals;
import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.ResumePoint;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Sessions, each written once. An event that is on time cannot reach one that has been written. */
final class SessionProcessor extends WindowProcessor {
  private static final long serialVersionUID = 1L;

  /** From (start, end) to the totals. */
  private transient @Nullable MapState<Tuple2<Long, Long>, byte[]> sessions;

  SessionProcessor(Rollup rollup, ResumePoint.Lookup results) {
    super(rollup, results);
  }

  @Override
  public void open(OpenContext context) {
    sessions =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    "sessions",
                    Types.<Tuple2<Long, Long>>TUPLE(Types.LONG, Types.LONG),
                    LiveRollup.BYTES));
  }

  @Override
  public void processElement(
      Tuple4<String, Long, Long, byte[]> piece, Context context, Collector<RowData> results)
      throws Exception {
    long start = piece.f1;
    long end = piece.f2;
    Totals totals = aggregator().newTotals();
    totals.merge(piece.f3);
    for (Iterator<Map.Entry<Tuple2<Long, Long>, byte[]>> open = sessions().iterator();
        open.hasNext(); ) {
      Map.Entry<Tuple2<Long, Long>, byte[]> session = open.next();
      Tuple2<Long, Long> span = session.getKey();
      if (span.f0 < piece.f2 && piece.f1 < span.f1) {
        start = Math.min(start, span.f0);
        end = Math.max(end, span.f1);
        totals.merge(session.getValue());
        context.timerService().deleteEventTimeTimer(Micros.timerFor(span.f1));
        open.remove();
      }
    }
    sessions().put(Tuple2.of(start, end), totals.toBytes());
    context.timerService().registerEventTimeTimer(Micros.timerFor(end));
  }

  @Override
  public void onTimer(long timer, OnTimerContext context, Collector<RowData> results)
      throws Exception {
    watermark(context);
    for (Iterator<Map.Entry<Tuple2<Long, Long>, byte[]>> open = sessions().iterator();
        open.hasNext(); ) {
      Map.Entry<Tuple2<Long, Long>, byte[]> session = open.next();
      Span window = new Span(session.getKey().f0, session.getKey().f1);
      if (Micros.timerFor(window.end()) <= timer) {
        if (window.end() > watermarkAtStart()) {
          Totals totals = aggregator().newTotals();
          totals.merge(session.getValue());
          results.collect(totals.toRow(context.getCurrentKey(), window, 0));
        }
        open.remove();
      }
    }
  }

  private MapState<Tuple2<Long, Long>, byte[]> sessions() {
    return Objects.requireNonNull(sessions);
  }
}
