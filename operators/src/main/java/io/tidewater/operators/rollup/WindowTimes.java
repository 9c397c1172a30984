package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.source.Lateness;
import org.jspecify.annotations.Nullable;

/**
 * The times at which an event's windows start, are written and close, for fixed windows and for
 * sessions. All times are in microseconds.
 */
final class WindowTimes {

  /** Null for sessions. */
  final @Nullable FixedWindowGrid grid;

  /** 0 for fixed windows. */
  final long gap;

  WindowTimes(Rollup rollup) {
    this.grid =
        rollup.windows() instanceof Windows.Fixed fixed ? new FixedWindowGrid(fixed, rollup) : null;
    this.gap =
        rollup.windows() instanceof Windows.Sessions sessions
            ? Micros.ofMillis(sessions.gap().toMillis())
            : 0;
  }

  /** Where the event's slice or its own session starts. */
  long pieceStart(long instant) {
    return grid == null ? instant : grid.sliceStart(instant);
  }

  /** The event must be with its windows before the watermark reaches this. */
  long dueAt(long instant) {
    return grid == null ? instant + 1 : grid.firstEnd(instant);
  }

  /** From this watermark on, a copy of the event would be wholly late. */
  long lateFrom(long instant) {
    return grid == null ? instant + 1 : grid.closingOf(grid.lastEnd(instant));
  }

  /** When the event's last window closes, if no later event extends it. */
  long lastClosing(long instant) {
    return grid == null ? instant + gap : lateFrom(instant);
  }

  Lateness judge(long instant, long watermark) {
    if (lateFrom(instant) <= watermark) {
      return Lateness.LATE;
    }
    return grid != null && grid.closingOf(grid.firstEnd(instant)) <= watermark
        ? Lateness.PARTLY_LATE
        : Lateness.ON_TIME;
  }
}
