package io.tidewater.watermarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DisorderTest {

  @Test
  void percentilesOfMergedTalliesAreAtMostAQuarterAboveThoseOfTheSortedSamples() {
    for (long seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      long[] samples = new long[1 + random.nextInt(400)];
      int bits = 1 + random.nextInt(62);
      Disorder tally = new Disorder();
      Disorder other = new Disorder();
      for (int i = 0; i < samples.length; i++) {
        samples[i] = random.nextLong(1L << random.nextInt(bits + 1));
        (random.nextBoolean() ? tally : other).record(samples[i]);
      }
      tally.add(Disorder.fromText(other.toText()));
      Arrays.sort(samples);

      assertThat(tally.max().toMillis()).as("seed %s", seed).isEqualTo(samples[samples.length - 1]);
      for (double share : new double[] {0.01, 0.5, 0.9, 0.99, 1}) {
        long exact = samples[(int) Math.ceil(share * samples.length) - 1];
        assertThat(tally.percentile(share).toMillis())
            .as("seed %s, share %s", seed, share)
            .isBetween(exact, Math.min(exact + exact / 4, tally.max().toMillis()));
      }
    }
  }

  @Test
  void noEventsAreNoDisorder() {
    Disorder none = Disorder.fromText("");

    assertThat(none.percentile(0.99)).isZero();
    assertThat(none.max()).isZero();
    assertThat(Disorder.fromText(none.toText()).percentile(0.5)).isZero();
  }

  @Test
  void theLargestDistanceHasABucket() {
    Disorder disorder = new Disorder();
    disorder.record(Long.MAX_VALUE);

    assertThat(disorder.percentile(0.5)).isEqualTo(Duration.ofMillis(Long.MAX_VALUE));
  }

  @Test
  void theTextThatTablesKeepStaysTheSame() {
    Disorder disorder = new Disorder();
    disorder.record(0);
    disorder.record(0);
    disorder.record(1500);

    assertThat(disorder.toText()).isEqualTo("1500,0:2,37:1");
  }
}
