package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.format.internal.text.EpochUnits;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Holds the epoch numbers of a database's column to one unit. A time early in 1970, counted in
 * microseconds, would otherwise pass for one of today in milliseconds.
 */
final class SteadyUnitCheck implements SpellingCheck {
  private static final int LONG_DIGITS = 18;

  private @Nullable Unit finest;

  @Override
  public void check(char[] text, int start, int end, boolean isQuoted) throws BadValueException {
    Unit unit = isQuoted ? null : EpochUnits.of(whole(text, start, end));
    if (unit == null) {
      return;
    }
    if (finest != null && unit.compareTo(finest) < 0) {
      throw new BadValueException(
          "the column's other numbers count %s, but this one is from 1970 or counts %s; set unit"
              .formatted(name(finest), name(unit)));
    }
    finest = unit;
  }

  /** Negative for any text but that of a positive long. */
  private static long whole(char[] text, int start, int end) {
    long value = 0;
    for (int i = start; i < end; i++) {
      if (text[i] < '0' || text[i] > '9' || i - start > LONG_DIGITS) {
        return -1;
      }
      value = value * 10 + (text[i] - '0');
    }
    return value;
  }

  private static String name(Unit unit) {
    return unit.name().toLowerCase(Locale.ROOT);
  }
}
