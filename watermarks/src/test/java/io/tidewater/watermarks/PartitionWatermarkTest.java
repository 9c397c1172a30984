package io.tidewater.watermarks;

import static io.tidewater.watermarks.PartitionWatermark.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.junit.jupiter.api.Test;

class PartitionWatermarkTest {
  private static final long IDLE_NANOS = 1_000;
  private static final WatermarkPolicy POLICY =
      new WatermarkPolicy(Duration.ofMillis(20), Duration.ofNanos(IDLE_NANOS));

  private final PartitionWatermark partition = new PartitionWatermark(POLICY, NONE);
  private final List<String> told = new ArrayList<>();
  private final WatermarkOutput flink =
      new WatermarkOutput() {
        @Override
        public void emitWatermark(Watermark watermark) {
          told.add(Long.toString(watermark.getTimestamp()));
        }

        @Override
        public void markIdle() {
          told.add("idle");
        }

        @Override
        public void markActive() {
          told.add("active");
        }
      };

  @Test
  void trailsTheHighestEventTimeAndTellsFlinkOneLess() {
    for (long time : new long[] {-100, 100, 90, 100, 101}) {
      partition.observe(time);
      partition.publishBusy(flink);
    }

    assertThat(partition.watermark()).isEqualTo(81);
    assertThat(told).containsExactly("-121", "79", "80");
  }

  @Test
  void aRestoredWatermarkIsPublishedAndNeverGoesBack() {
    var restored = new PartitionWatermark(POLICY, 500);

    restored.observe(100);
    restored.publishBusy(flink);

    assertThat(restored.watermark()).isEqualTo(500);
    assertThat(told).containsExactly("499");
  }

  @Test
  void theEarliestTimesDoNotWrapRoundToTheFuture() {
    partition.observe(Long.MIN_VALUE + 5);
    partition.publishBusy(flink);

    assertThat(partition.watermark()).isEqualTo(NONE);
    assertThat(told).isEmpty();
  }

  @Test
  void turnsIdleOnceItHasBeenAtItsEndForLongEnough() {
    // The nanosecond clock may wrap.
    long start = Long.MAX_VALUE - 1;
    partition.observe(100);
    partition.publishAtEnd(flink, start);
    partition.publishAtEnd(flink, start + IDLE_NANOS - 1);
    assertThat(told).containsExactly("79");

    partition.publishAtEnd(flink, start + IDLE_NANOS);
    partition.publishAtEnd(flink, start + IDLE_NANOS + 1);

    assertThat(told).containsExactly("79", "idle");
  }

  @Test
  void aBacklogOrAnEventRestartsTheWait() {
    partition.observe(100);
    partition.publishAtEnd(flink, 0);
    partition.publishBusy(flink);
    partition.publishAtEnd(flink, IDLE_NANOS);
    partition.observe(50);
    partition.publishAtEnd(flink, 2 * IDLE_NANOS);

    assertThat(told).containsExactly("79");
  }

  @Test
  void wakesWithAnOldEventAndKeepsItsWatermark() {
    partition.observe(100);
    partition.publishAtEnd(flink, 0);
    partition.publishAtEnd(flink, IDLE_NANOS);

    partition.observe(50);
    partition.publishAtEnd(flink, IDLE_NANOS + 1);

    assertThat(told).containsExactly("79", "idle", "active");
  }

  @Test
  void withoutAnEventItIsIdleAtOnceUntilTheFirstComes() {
    partition.publishAtEnd(flink, 0);
    partition.observe(100);
    partition.publishAtEnd(flink, 1);

    assertThat(told).containsExactly("idle", "79");
  }

  @Test
  void anEmptyPartitionIsIdleEvenWithARestoredWatermark() {
    var restored = new PartitionWatermark(POLICY, 500);

    restored.publishEmpty(flink);
    restored.publishEmpty(flink);

    assertThat(told).containsExactly("499", "idle");
  }

  @Test
  void aPolicyRefusesNegativeDurations() {
    Duration negative = Duration.ofMillis(-1);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new WatermarkPolicy(negative, Duration.ZERO));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new WatermarkPolicy(Duration.ZERO, negative));
  }
}
