package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The boundaries of tumbling and sliding windows. Overlapping windows are made of shared slices, so
 * that an event is added once however many windows it is in. The arithmetic is in units, which are
 * microseconds or local days.
 */
final class FixedWindowGrid {
  private final @Nullable ZoneId zone;
  private final long size;
  private final long step;
  private final long slice;
  private final long lateness;

  FixedWindowGrid(Windows.Fixed windows, Rollup rollup) {
    this.zone = windows.zone();
    this.size = zone == null ? Micros.ofMillis(windows.size().toMillis()) : windows.size().toDays();
    this.step =
        zone == null ? Micros.ofMillis(windows.every().toMillis()) : windows.every().toDays();
    this.slice = BigInteger.valueOf(size).gcd(BigInteger.valueOf(step)).longValueExact();
    this.lateness = Micros.ofMillis(rollup.allowedLateness().toMillis());
  }

  long sliceStart(long instant) {
    return instant(Math.floorDiv(unit(instant), slice) * slice);
  }

  /** The windows that hold the instant, earliest first. */
  List<Span> windowsAt(long instant) {
    long unit = unit(instant);
    List<Span> windows = new ArrayList<>();
    for (long start = firstStart(unit); start <= unit; start += step) {
      windows.add(new Span(instant(start), instant(start + size)));
    }
    return windows;
  }

  long firstEnd(long instant) {
    return instant(firstStart(unit(instant)) + size);
  }

  long lastEnd(long instant) {
    return instant(Math.floorDiv(unit(instant), step) * step + size);
  }

  /** The watermark from which a window with this end takes no more events. */
  long closingOf(long end) {
    return end + lateness;
  }

  /** The start of the earliest window that is not closed at this watermark. */
  long firstOpenStart(long watermark) {
    return instant(firstStart(unit(watermark - lateness)));
  }

  @Nullable Span windowEndingAt(long end) {
    long unit = unit(end);
    boolean isEnd = instant(unit) == end && Math.floorMod(unit - size, step) == 0;
    return isEnd ? new Span(instant(unit - size), end) : null;
  }

  @Nullable Span windowClosingAt(long watermark) {
    return windowEndingAt(watermark - lateness);
  }

  long slicesInWindow() {
    return size / slice;
  }

  List<Long> sliceStartsIn(Span window) {
    long end = unit(window.end());
    List<Long> starts = new ArrayList<>();
    for (long unit = unit(window.start()); unit < end; unit += slice) {
      starts.add(instant(unit));
    }
    return starts;
  }

  private long firstStart(long unit) {
    return (Math.floorDiv(unit - size, step) + 1) * step;
  }

  private long unit(long instant) {
    if (zone == null) {
      return instant;
    }
    long day =
        LocalDate.ofInstant(Instant.ofEpochMilli(Math.floorDiv(instant, 1000)), zone).toEpochDay();
    // Clocks have been put back across midnight. A day that has begun stays begun.
    return instant >= instant(day + 1) ? day + 1 : day;
  }

  private long instant(long unit) {
    return zone == null
        ? unit
        : Micros.ofMillis(LocalDate.ofEpochDay(unit).atStartOfDay(zone).toInstant().toEpochMilli());
  }
}
