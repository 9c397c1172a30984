package io.tidewater.jobs.trimmed;

import io.tidewater.operators.rollup.LostEvents;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Stands between a recomputation and its sink, and says which rows it has saved. */
public final class WindowGuard implements Consumer<RowData> {
  private final Consumer<RowData> out;
  private final @Nullable LostEvents lost;

  private WindowGuard(Consumer<RowData> out, @Nullable LostEvents lost) {
    this.out = out;
    this.lost = lost;
  }

  /** One that withholds what would replace a row whose events are gone. */
  public static WindowGuard of(LostEvents lost) {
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
    long rows = keptRows();
    return lost.keptTimes()
        .map(
            times ->
                String.format(
                    Locale.ROOT,
                    "The events table has lost events of windows from %s to %s, so their rows (%,d) would come out short, and are left as they are.",
                    Instant.EPOCH.plus(times.start(), ChronoUnit.MICROS),
                    Instant.EPOCH.plus(times.end(), ChronoUnit.MICROS),
                    rows));
  }

  /** How many rows those are. */
  public long keptRows() {
    return lost == null ? 0 : lost.keptRows();
  }
}
