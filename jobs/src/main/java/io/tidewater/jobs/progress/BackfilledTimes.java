package io.tidewater.jobs.progress;

import io.tidewater.operators.rollup.Restatement;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Span;
import io.tidewater.operators.rollup.WindowRepair;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Table;

/**
 * The times of backfilled events whose windows a rollup has yet to recompute. The events table
 * notes what was loaded, and the results how far that has been recomputed, so a crash loses
 * neither.
 *
 * @param batch the backfill's last, which the notes of the results refer to
 * @param notBefore the watermark from which more can be done, in microseconds
 * @param isLeftToRepair whether the backfill itself has done what it could
 */
public record BackfilledTimes(String batch, Span pending, long notBefore, boolean isLeftToRepair) {
  private static final long MICROS_IN_MILLI = 1000;

  public static String noteOf(Span loaded) {
    return loaded.start() + " " + loaded.end();
  }

  /** Empty if no window awaits a backfilled event. */
  public static Optional<BackfilledTimes> in(Table results, Progress backfill) {
    String loaded = backfill.notes().get(ProgressKeys.LOADED);
    if (loaded == null) {
      return Optional.empty();
    }
    String batch = backfill.batch().id();
    long from = field(loaded, 0);
    long to = field(loaded, 1);
    long notBefore = Long.MIN_VALUE;
    boolean isBegun = false;
    for (String job : List.of(ProgressKeys.BACKFILL, ProgressKeys.REPAIR)) {
      String done =
          TableProgress.of(results, job).notes().getOrDefault(ProgressKeys.RECOMPUTED, "");
      if (done.startsWith(batch + " ")) {
        isBegun = true;
        from = Math.max(from, field(done, 1));
        notBefore = Math.max(notBefore, field(done, 2));
      }
    }
    return from >= to
        ? Optional.empty()
        : Optional.of(new BackfilledTimes(batch, new Span(from, to), notBefore, isBegun));
  }

  /** Passes on the rows of the windows that have closed, and to the notes how far that went. */
  public void recompute(
      Rollup rollup, WindowRepair.Snapshot tables, Consumer<RowData> rows, Consumer<Change> notes) {
    long watermark =
        tables.watermark() == WatermarkPolicy.NONE
            ? Long.MIN_VALUE
            : tables.watermark() * MICROS_IN_MILLI;
    if (watermark < notBefore) {
      return;
    }
    long doneUpTo = Math.max(pending.start(), Math.min(pending.end(), watermark));
    long next = doneUpTo + 1;
    if (doneUpTo > pending.start()) {
      Span open =
          new Restatement(rollup, tables, rows)
              .run(new Span(pending.start(), doneUpTo), Restatement.Eventless.KEEP)
              .open();
      if (open != null) {
        doneUpTo = open.start();
        next = open.end();
      }
    }
    notes.accept(
        new Change.Read(
            Advance.ofNotes(Map.of(ProgressKeys.RECOMPUTED, batch + " " + doneUpTo + " " + next))));
  }

  private static long field(String note, int index) {
    return Long.parseLong(note.split(" ", -1)[index]);
  }
}
