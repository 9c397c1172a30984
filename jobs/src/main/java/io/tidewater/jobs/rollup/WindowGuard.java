package io.tidewater.jobs.rollup;

import io.tidewater.operators.rollup.LostEventsGuard;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.streams.progress.Counts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a recomputation from overwriting a window whose events are gone, and reports the rows that
 * it protected.
 */
public final class WindowGuard implements Consumer<RowData> {
  private final Consumer<RowData> out;
  private final @Nullable LostEventsGuard lost;

  private WindowGuard(Consumer<RowData> out, @Nullable LostEventsGuard lost) {
    this.out = out;
    this.lost = lost;
  }

  /** One that withholds what would replace a row whose events are gone. */
  public static WindowGuard of(LostEventsGuard lost) {
    return new WindowGuard(lost, lost);
  }

  /** One that passes all on. */
  public static WindowGuard open(Consumer<RowData> out) {
    return new WindowGuard(out, null);
  }

  @Override
  public void accept(RowData row) {
    out.accept(row);
  }

  /** Passes the rest on. Returns a sentence on the rows that were saved, if there are any. */
  public Optional<String> finish() {
    if (lost == null) {
      return Optional.empty();
    }
    lost.flush();
    int rows = lost.keptRows();
    return lost.keptTimes()
        .map(
            times ->
                String.format(
                    Locale.ROOT,
                    "The events table has lost events of windows from %s to %s, so their rows (%,d) would be incomplete, and are left as they are.",
                    Instant.EPOCH.plus(times.start(), ChronoUnit.MICROS),
                    Instant.EPOCH.plus(times.end(), ChronoUnit.MICROS),
                    rows));
  }

  /** The same for the repair job, which fails for good if a row was saved. */
  public void finishOrStopRepair() {
    Optional<String> loss = finish();
    if (loss.isPresent()) {
      throw new SuppressRestartsException(
          new TableConflictException(
              loss.get()
                  + " To continue without their late events, run with --skip-missing. To recompute them from the events that are there, run with --force."));
    }
  }

  /** The same for a repair job that goes on. Returns the count for its table, if there is one. */
  public Optional<Advance> finishSkipping() {
    Optional<String> loss = finish();
    if (loss.isEmpty() || lost == null) {
      return Optional.empty();
    }
    LoggerFactory.getLogger(WindowGuard.class).warn(loss.get());
    Map<String, Long> count = Map.of(Counts.UNREPAIRED, (long) lost.keptRows());
    return Optional.of(new Advance(Map.of(), List.of(), count, List.of()));
  }
}
