package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.ColumnOptions.Unit;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the unit of an epoch number from its size. */
public final class EpochUnits {
  // The span is less than a factor of 1000, so a number can fall into it in one unit at most.
  private static final long FIRST_SECOND = Instant.parse("1990-01-01T00:00:00Z").getEpochSecond();
  private static final long END_SECOND = Instant.parse("2101-01-01T00:00:00Z").getEpochSecond();
  private static final List<Unit> UNITS =
      List.of(Unit.SECONDS, Unit.MILLIS, Unit.MICROS, Unit.NANOS);

  private EpochUnits() {}

  /** The unit in which the number is a time from 1990 to 2100, if there is one. */
  public static @Nullable Unit of(long epoch) {
    long perSecond = 1;
    for (Unit unit : UNITS) {
      if (epoch >= FIRST_SECOND * perSecond && epoch < END_SECOND * perSecond) {
        return unit;
      }
      perSecond *= 1000;
    }
    return null;
  }
}
