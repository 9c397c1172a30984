package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.watermarks.WatermarkPolicy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * A rollup on a stream.
 *
 * <pre>
 * readings ─ (de-duplicate) ─ pre-aggregate ─ by group ─ windows ─ rows of Rollup.output()
 * </pre>
 *
 * @param results to be written by {@link Rollup#key} and {@link Rollup#ORDER_BY}
 * @param toRecompute copies of an event that differ from its first; null without de-duplication
 */
public record LiveRollup(DataStream<RowData> results, @Nullable DataStream<Reading> toRecompute) {
  static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  /**
   * Adds the operators to a job.
   *
   * @param readings judged by {@link #lateRule}
   * @param written where the results stand; windows that are closed there are not written again
   * @param uid what the operators' uids begin with
   */
  public static LiveRollup of(
      Rollup rollup, DataStream<Reading> readings, ResumePoint.Lookup written, String uid) {
    return of(rollup, readings, written, uid, WindowState.CHECKPOINTED);
  }

  /** The same, with a choice of where the open windows come from. */
  public static LiveRollup of(
      Rollup rollup,
      DataStream<Reading> readings,
      ResumePoint.Lookup written,
      String uid,
      WindowState state) {
    DataStream<Reading> events =
        readings
            .flatMap(LiveRollup::passOnTime, readings.getType())
            .name("Select events with an open window")
            .uid(uid + "-events");
    DataStream<Reading> toRecompute = null;
    if (!rollup.copiesBy().isEmpty()) {
      OutputTag<Reading> differing = new OutputTag<>("differing", readings.getType());
      var firstCopies =
          state
              .process(
                  events.keyBy(new Deduplicate.ById(rollup), Types.STRING),
                  new Deduplicate(rollup, differing),
                  readings.getType())
              .name("Drop duplicate events")
              .uid(uid + "-dedupe");
      toRecompute = firstCopies.getSideOutput(differing);
      events = firstCopies;
    }
    TypeInformation<Tuple4<String, Long, Long, byte[]>> pieceType =
        Types.TUPLE(Types.STRING, Types.LONG, Types.LONG, BYTES);
    WindowProcessor keeper =
        rollup.windows() instanceof Windows.Fixed
            ? new FixedWindowProcessor(rollup, written)
            : new SessionProcessor(rollup, written);
    keeper.startsLazily = state == WindowState.REBUILT;
    var pieces =
        events
            .transform("Pre-aggregate events", pieceType, new PreAggregate(rollup))
            .uid(uid + "-pre-aggregate")
            .keyBy(piece -> piece.f0, Types.STRING);
    return new LiveRollup(
        state
            .process(pieces, keeper, InternalTypeInfo.of(FlinkTypes.rowType(rollup.output())))
            .name("Aggregate windows")
            .uid(uid + "-windows"),
        toRecompute);
  }

  /**
   * An event is late once any of its fixed windows has closed, or for sessions behind the
   * watermark.
   */
  public static LateRule lateRule(Rollup rollup) {
    return new Rule(rollup);
  }

  /** Closes the last window that has an event. */
  public static Drain drain(Rollup rollup) {
    // The highest event time comes rounded down, and a session can end within its next millisecond.
    return highest ->
        highest == WatermarkPolicy.NONE
            ? highest
            : Micros.ceilToMillis(
                new WindowTimes(rollup).lastClosing(Micros.ofMillis(highest + 1) - 1));
  }

  private static final class Rule implements LateRule {
    private static final long serialVersionUID = 1L;
    private final Rollup rollup;
    private transient @Nullable WindowTimes timeline;

    Rule(Rollup rollup) {
      this.rollup = rollup;
    }

    @Override
    public Lateness judge(long eventTime, long watermark) {
      if (timeline == null) {
        timeline = new WindowTimes(rollup);
      }
      return timeline.judge(Micros.ofMillis(eventTime), Micros.ofMillis(watermark));
    }
  }

  private static void passOnTime(Reading reading, Collector<Reading> events) {
    for (Reading.Row row : reading.rows()) {
      if (row.lateness() != Lateness.LATE) {
        events.collect(row);
      }
    }
  }
}
