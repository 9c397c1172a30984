package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One output column of a rollup. As in SQL, nulls are passed over; with no other value, the counts
 * are 0 and the rest are null.
 *
 * @param column null only for {@code COUNT}, which then counts events
 */
public record Aggregate(String name, Aggregate.Kind kind, @Nullable String column)
    implements Serializable {

  private static final int MAX_DIGITS = 38;
  private static final int EXTRA_SCALE_OF_AVERAGE = 6;

  /** The aggregate functions. */
  public enum Kind {
    COUNT,
    COUNT_DISTINCT,
    SUM,
    AVG,
    MIN,
    MAX;

    /** The type of the result for a column of this type; empty if the function does not take it. */
    public Optional<ColumnType> resultType(ColumnType input) {
      if (this == COUNT) {
        return Optional.of(Simple.LONG);
      }
      if (input.isNested()) {
        return Optional.empty();
      }
      return switch (this) {
        case COUNT, COUNT_DISTINCT -> Optional.of(Simple.LONG);
        case MIN, MAX -> Optional.of(input);
        case SUM, AVG -> input instanceof Decimal decimal ? Optional.of(of(decimal)) : of(input);
      };
    }

    private ColumnType of(Decimal input) {
      int room = MAX_DIGITS - input.precision();
      return new Decimal(
          MAX_DIGITS, input.scale() + (this == AVG ? Math.min(room, EXTRA_SCALE_OF_AVERAGE) : 0));
    }

    private Optional<ColumnType> of(ColumnType input) {
      if (input == Simple.FLOAT || input == Simple.DOUBLE) {
        return Optional.of(Simple.DOUBLE);
      }
      if (input != Simple.INT && input != Simple.LONG) {
        return Optional.empty();
      }
      // Two longs can overflow a long.
      return Optional.of(
          this == AVG
              ? Simple.DOUBLE
              : input == Simple.INT ? Simple.LONG : new Decimal(MAX_DIGITS, 0));
    }
  }

  public Aggregate {
    if (column == null && kind != Kind.COUNT) {
      throw new IllegalArgumentException("Aggregate " + name + " needs a column");
    }
  }
}
