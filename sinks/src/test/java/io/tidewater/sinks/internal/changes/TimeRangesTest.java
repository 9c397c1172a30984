package io.tidewater.sinks.internal.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeRangesTest {
  private static final int TIMES = 40;

  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);

  @Test
  void behavesLikeASetOfBits() {
    for (int round = 0; round < 500; round++) {
      BitSet bits = new BitSet();
      TimeRanges ranges = TimeRanges.NONE;
      for (int step = 0; step < 8; step++) {
        int start = random.nextInt(TIMES);
        int end = start + 1 + random.nextInt(10);
        TimeRanges other = TimeRanges.between(start, end);
        assertThat(ranges.meets(start, end - 1))
            .as("seed %d", seed)
            .isEqualTo(!bits.get(start, end).isEmpty());
        if (random.nextBoolean()) {
          bits.set(start, end);
          ranges = ranges.or(other);
        } else {
          bits.clear(start, end);
          ranges = ranges.and(TimeRanges.ALL.without(other));
        }
        TimeRanges now = ranges;
        assertThat(IntStream.range(0, 2 * TIMES).filter(now::has).toArray())
            .as("seed %d", seed)
            .isEqualTo(bits.stream().toArray());
      }
    }
  }
}
