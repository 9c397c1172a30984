package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.Reading;
import java.util.Objects;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Adds events up where they are read, so that a hot group costs the task that keeps its windows one
 * update for many events. It emits (group, start, end, totals), and holds nothing over a barrier.
 */
final class PreAggregate extends AbstractStreamOperator<Tuple4<String, Long, Long, byte[]>>
    implements OneInputStreamOperator<Reading, Tuple4<String, Long, Long, byte[]>> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_PIECES = 50_000;

  /** Bounds the values that distinct counts hold. */
  private static final int MAX_EVENTS = 200_000;

  private final Rollup rollup;
  private transient @Nullable Aggregator aggregator;
  private transient @Nullable WindowTimes timeline;
  private transient @Nullable PartialAggregates pieces;
  private transient int events;
  private transient long earliest;

  PreAggregate(Rollup rollup) {
    this.rollup = rollup;
  }

  @Override
  public void open() {
    aggregator = new Aggregator(rollup);
    timeline = new WindowTimes(rollup);
  }

  @Override
  public void processElement(StreamRecord<Reading> element) {
    Aggregator rows = Objects.requireNonNull(aggregator);
    RowData event = ((Reading.Row) element.getValue()).row();
    long time = rows.timeOf(event);
    if (pieces == null) {
      pieces = new PartialAggregates(rows, Objects.requireNonNull(timeline));
      earliest = time;
    }
    pieces.add(rows.groupOf(event), time, event);
    earliest = Math.min(earliest, time);
    if (++events >= MAX_EVENTS || pieces.size() >= MAX_PIECES) {
      finish();
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (pieces != null
        && Objects.requireNonNull(timeline).dueAt(earliest)
            <= Micros.ofFlinkWatermark(mark.getTimestamp())) {
      finish();
    }
    super.processWatermark(mark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    finish();
  }

  @Override
  public void finish() {
    if (pieces != null) {
      pieces
          .byGroup()
          .forEach(
              (group, ofGroup) -> {
                for (PartialAggregates.Piece piece : ofGroup.values()) {
                  output.collect(
                      new StreamRecord<>(
                          Tuple4.of(group, piece.start, piece.end, piece.totals.toBytes())));
                }
              });
    }
    pieces = null;
    events = 0;
  }
}
