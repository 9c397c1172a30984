package io.tidewater.jobs.audit.windows;

import io.tidewater.operators.rollup.Windows;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where tumbling and sliding windows lie. It counts in milliseconds, or in local days. */
final class WindowGrid {
  record Window(Instant start, Instant end) {}

  private final @Nullable ZoneId zone;
  private final long size;
  private final long every;

  WindowGrid(Windows.Fixed windows) {
    zone = windows.zone();
    size = zone == null ? windows.size().toMillis() : windows.size().toDays();
    every = zone == null ? windows.every().toMillis() : windows.every().toDays();
  }

  /** The windows that hold an instant and start after another, latest first. */
  List<Window> holding(Instant time, Instant startingAfter) {
    List<Window> windows = new ArrayList<>();
    long unit = unitOf(time);
    for (long start = unit - Math.floorMod(unit, every);
        start + size > unit && startOf(start).isAfter(startingAfter);
        start -= every) {
      windows.add(new Window(startOf(start), startOf(start + size)));
    }
    return windows;
  }

  /** The number of the slice, within which copies of an event count once. */
  long sliceOf(Instant time) {
    return Math.floorDiv(
        unitOf(time), BigInteger.valueOf(size).gcd(BigInteger.valueOf(every)).longValue());
  }

  private long unitOf(Instant time) {
    if (zone == null) {
      return time.toEpochMilli();
    }
    // The last day that has begun, which is not the date where clocks go back across midnight.
    long day = LocalDate.ofInstant(time, zone).toEpochDay() + 1;
    while (startOf(day).isAfter(time)) {
      day--;
    }
    return day;
  }

  private Instant startOf(long unit) {
    return zone == null
        ? Instant.ofEpochMilli(unit)
        : LocalDate.ofEpochDay(unit).atStartOfDay(zone).toInstant();
  }
}
