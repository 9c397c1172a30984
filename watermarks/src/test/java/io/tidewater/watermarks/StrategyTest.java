package io.tidewater.watermarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.clock.ManualClock;
import org.apache.flink.util.clock.RelativeClock;
import org.junit.jupiter.api.Test;

class StrategyTest {
  private static final Duration BOUND = Duration.ofMillis(10);
  private static final Duration IDLE_AFTER = Duration.ofMinutes(1);
  private static final WatermarkPolicy PLAIN = new WatermarkPolicy(BOUND, IDLE_AFTER);

  private final Split split = new Split();
  private final WatermarkGenerator<Long> generator =
      strategy(PLAIN).createWatermarkGenerator(split);

  @Test
  void staysTheBoundBehindTheHighestEventThatIsNotFromTheFuture() {
    generator.onPeriodicEmit(split);
    assertThat(split.watermarks).isEmpty();

    for (long time : List.of(-500L, 500L, 400L, 2001L, 2000L)) {
      generator.onEvent(time, time, split);
      generator.onPeriodicEmit(split);
    }

    assertThat(split.watermarks).containsExactly(-511L, 489L, 489L, 489L, 1989L);
  }

  @Test
  void aSplitTurnsIdleOnlyAfterItsTime() {
    split.clock.advanceTime(Duration.ofSeconds(1));
    generator.onPeriodicEmit(split);
    split.clock.advanceTime(IDLE_AFTER.minusMillis(1));
    generator.onPeriodicEmit(split);
    assertThat(split.isIdle).isFalse();

    split.clock.advanceTime(Duration.ofMillis(2));
    generator.onPeriodicEmit(split);

    assertThat(split.isIdle).isTrue();
  }

  @Test
  void alignsOnlyIfADriftIsSetAndKeepsTheEventTime() {
    var aligned = strategy(new WatermarkPolicy(BOUND, IDLE_AFTER, false, Duration.ofMillis(50)));

    WatermarkAlignmentParams alignment = aligned.getAlignmentParameters();
    assertThat(alignment.getWatermarkGroup()).isEqualTo("orders");
    assertThat(alignment.getMaxAllowedWatermarkDrift()).isEqualTo(50);
    assertThat(aligned.createTimestampAssigner(split::getMetricGroup).extractTimestamp(7L, 0))
        .isEqualTo(7);
    assertThat(strategy(PLAIN).getAlignmentParameters().isEnabled()).isFalse();
  }

  @Test
  void refusesToFollowTheClock() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> strategy(new WatermarkPolicy(BOUND, IDLE_AFTER, true, null)))
        .withMessageContaining("follow the clock");
  }

  private static WatermarkStrategy<Long> strategy(WatermarkPolicy policy) {
    Clock clock = Clock.fixed(Instant.ofEpochMilli(1000), ZoneOffset.UTC);
    return Watermarks.strategy(
        policy, new FutureGuard(Duration.ofSeconds(1), clock), (time, stamp) -> time, "orders");
  }

  private static final class Split implements WatermarkGeneratorSupplier.Context, WatermarkOutput {
    final ManualClock clock = new ManualClock();
    final List<Long> watermarks = new ArrayList<>();
    boolean isIdle;

    @Override
    public MetricGroup getMetricGroup() {
      return new UnregisteredMetricsGroup();
    }

    @Override
    public RelativeClock getInputActivityClock() {
      return clock;
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      watermarks.add(watermark.getTimestamp());
    }

    @Override
    public void markIdle() {
      isIdle = true;
    }

    @Override
    public void markActive() {
      isIdle = false;
    }
  }
}
