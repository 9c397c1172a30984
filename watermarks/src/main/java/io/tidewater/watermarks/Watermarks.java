package io.tidewater.watermarks;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Event time for any Flink source.
 *
 * <pre>{@code
 * var orders =
 *     environment.fromSource(source, Watermarks.strategy(policy, guard, timeOf, "orders"), "Orders");
 * var timed = Watermarks.neverBack(orders).uid("watermark");
 * }</pre>
 *
 * <p>A strategy cannot see whether a silent partition has a backlog, or whether the broker is
 * there. A source that can should use a {@link WatermarkBoard} instead, as Tidewater's Kafka source
 * does.
 */
public final class Watermarks {

  private Watermarks() {}

  /**
   * A watermark for each split that an event from the future does not move. Idleness and alignment
   * are Flink's, which takes no time under backpressure for idle time.
   *
   * @param group sources with the same name are aligned with each other
   * @throws IllegalArgumentException if the policy follows the clock, which is not safe here
   */
  public static <T> WatermarkStrategy<T> strategy(
      WatermarkPolicy policy,
      FutureGuard guard,
      SerializableTimestampAssigner<T> eventTime,
      String group) {
    if (policy.followsClock()) {
      throw new IllegalArgumentException(
          "Only a source that knows its broker to be reachable may follow the clock");
    }
    WatermarkStrategy<T> strategy =
        WatermarkStrategy.<T>forGenerator(context -> new Guarded<>(policy, guard))
            .withTimestampAssigner(eventTime)
            .withIdleness(policy.idleAfter());
    Duration drift = policy.maxDrift();
    return drift == null ? strategy : strategy.withWatermarkAlignment(group, drift);
  }

  /**
   * Flink forgets its watermark in a restore. This operator repeats it before the first record.
   *
   * <p>It is for unbounded sources. It keeps union state, so Flink takes no checkpoint or savepoint
   * while only some of its tasks have finished.
   */
  public static <T> SingleOutputStreamOperator<T> neverBack(DataStream<T> stream) {
    return stream.transform(
        "Keep the watermark across restores", stream.getType(), new MonotonicWatermarkOperator<>());
  }

  private static final class Guarded<T> implements WatermarkGenerator<T> {
    private final WatermarkPolicy policy;
    private final FutureGuard guard;
    private long highest = WatermarkPolicy.NONE;

    Guarded(WatermarkPolicy policy, FutureGuard guard) {
      this.policy = policy;
      this.guard = guard;
    }

    @Override
    public void onEvent(T event, long eventTime, WatermarkOutput output) {
      if (eventTime > highest && !guard.refuses(eventTime, -1)) {
        highest = eventTime;
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      long watermark = policy.watermarkAt(highest);
      if (watermark != WatermarkPolicy.NONE) {
        output.emitWatermark(new Watermark(watermark - 1));
      }
    }
  }
}
