package io.tidewater.jobs.view.query.runtime;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.functions.AggregateFunction;
import org.jspecify.annotations.Nullable;

/**
 * A sum, an average or a spread of doubles that is rounded only at the end. Flink's own round at
 * each row, so a value that is taken back leaves a trace, and a NaN stays for ever.
 */
public final class ExactAggregate
    extends AggregateFunction<@Nullable Double, ExactAggregate.Totals> {
  private static final long serialVersionUID = 1L;
  private static final MathContext MORE_THAN_A_DOUBLE = new MathContext(40);

  /** The function of SQL that it stands for. */
  public enum Statistic {
    SUM,
    AVG,
    VAR_POP,
    VAR_SAMP,
    VARIANCE,
    STDDEV_POP,
    STDDEV_SAMP,
    STDDEV;

    /** The name that a query calls the exact one by. */
    public String exactName() {
      return "EXACT_" + name() + "_V1";
    }

    public static Optional<Statistic> named(String name) {
      return Stream.of(values()).filter(each -> each.name().equals(name)).findFirst();
    }
  }

  /** A group's state. Flink needs its fields to be public. */
  public static final class Totals {
    public long count;
    public long nans;
    public long positiveInfinities;
    public long negativeInfinities;
    public byte[] sum = ExactNumber.ZERO.toBytes();
    public byte[] squares = ExactNumber.ZERO.toBytes();
  }

  private final Statistic statistic;

  public ExactAggregate(Statistic statistic) {
    this.statistic = statistic;
  }

  @Override
  public Totals createAccumulator() {
    return new Totals();
  }

  public void accumulate(Totals totals, @Nullable Double value) {
    add(totals, value, 1);
  }

  public void retract(Totals totals, @Nullable Double value) {
    add(totals, value, -1);
  }

  public void merge(Totals totals, Iterable<Totals> others) {
    for (Totals other : others) {
      totals.count += other.count;
      totals.nans += other.nans;
      totals.positiveInfinities += other.positiveInfinities;
      totals.negativeInfinities += other.negativeInfinities;
      totals.sum = plus(totals.sum, ExactNumber.of(other.sum));
      totals.squares = plus(totals.squares, ExactNumber.of(other.squares));
    }
  }

  @Override
  public @Nullable Double getValue(Totals totals) {
    if (totals.count <= 0) {
      return null;
    } else if (isSpread()) {
      return spread(totals);
    } else if (totals.nans > 0
        || (totals.positiveInfinities > 0 && totals.negativeInfinities > 0)) {
      return Double.NaN;
    } else if (totals.positiveInfinities > 0 || totals.negativeInfinities > 0) {
      return totals.positiveInfinities > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    }
    BigDecimal sum = ExactNumber.of(totals.sum).toDecimal();
    return (statistic == Statistic.SUM
            ? sum
            : sum.divide(BigDecimal.valueOf(totals.count), MORE_THAN_A_DOUBLE))
        .doubleValue();
  }

  private @Nullable Double spread(Totals totals) {
    long freedom = statistic.name().endsWith("_POP") ? totals.count : totals.count - 1;
    if (freedom == 0) {
      return null;
    }
    ExactNumber sum = ExactNumber.of(totals.sum);
    BigDecimal variance =
        ExactNumber.of(totals.squares)
            .times(totals.count)
            .plus(sum.times(sum).times(-1))
            .toDecimal()
            .divide(
                BigDecimal.valueOf(totals.count).multiply(BigDecimal.valueOf(freedom)),
                MORE_THAN_A_DOUBLE);
    if (totals.nans > 0
        || totals.positiveInfinities > 0
        || totals.negativeInfinities > 0
        || variance.signum() < 0) {
      return Double.NaN;
    }
    return (statistic.name().startsWith("VAR") ? variance : variance.sqrt(MORE_THAN_A_DOUBLE))
        .doubleValue();
  }

  private void add(Totals totals, @Nullable Double value, int sign) {
    if (value == null) {
      return;
    }
    totals.count += sign;
    if (value.isNaN()) {
      totals.nans += sign;
    } else if (value == Double.POSITIVE_INFINITY) {
      totals.positiveInfinities += sign;
    } else if (value == Double.NEGATIVE_INFINITY) {
      totals.negativeInfinities += sign;
    } else {
      ExactNumber signed = ExactNumber.of(sign * value);
      totals.sum = plus(totals.sum, signed);
      if (isSpread()) {
        totals.squares = plus(totals.squares, signed.times(ExactNumber.of(value)));
      }
    }
  }

  private boolean isSpread() {
    return statistic != Statistic.SUM && statistic != Statistic.AVG;
  }

  private static byte[] plus(byte[] total, ExactNumber more) {
    return ExactNumber.of(total).plus(more).toBytes();
  }
}
