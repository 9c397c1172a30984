package io.tidewater.jobs.view.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactAggregateTest {
  @Test
  void aValueThatIsTakenBackLeavesNoTrace() {
    long seed = Long.getLong("seed", 1);
    System.out.println("seed " + seed);
    Random random = new Random(seed);
    ExactAggregate sum = new ExactAggregate(ExactAggregate.Statistic.SUM);
    ExactAggregate.Totals totals = sum.createAccumulator();
    ExactAggregate.Totals gone = sum.createAccumulator();
    BigDecimal expected = BigDecimal.ZERO;
    for (double odd :
        new double[] {
          Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, 0
        }) {
      for (int i = 0; i < 50; i++) {
        double kept = random.nextGaussian() * Math.pow(10, random.nextInt(20));
        expected = expected.add(new BigDecimal(kept));
        sum.accumulate(totals, kept);
      }
      sum.accumulate(totals, odd);
      sum.retract(gone, odd);
    }
    assertThat(sum.getValue(totals)).isNaN();
    sum.merge(totals, List.of(gone));
    assertThat(sum.getValue(totals)).isEqualTo(expected.doubleValue());
  }

  @ParameterizedTest
  @CsvSource({"AVG, 1000000005", "VAR_POP, 9", "VARIANCE, 18", "STDDEV_POP, 3"})
  void aSpreadIsExactFarFromZero(ExactAggregate.Statistic statistic, double expected) {
    ExactAggregate function = new ExactAggregate(statistic);
    ExactAggregate.Totals totals = function.createAccumulator();
    function.accumulate(totals, null);
    assertThat(function.getValue(totals)).isNull();
    function.accumulate(totals, 1e9 + 2);
    function.accumulate(totals, 1e9 + 8);
    assertThat(function.getValue(totals)).isEqualTo(expected);
  }
}
