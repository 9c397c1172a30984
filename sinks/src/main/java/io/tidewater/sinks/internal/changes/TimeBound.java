package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the steps of a view whose state has only the rows around the times where rows arrive.
 *
 * <p>A new row changes only results that are made of rows within the reach of it. So if the state
 * has those, the query's changes are the view's. A step that loads rows or lets them go changes the
 * query's result but not the view's, and is muted.
 *
 * @param columns of each followed table
 */
public record TimeBound(List<TimeColumn> columns, Duration reach) implements Serializable {
  private static final int CELLS_IN_REACH = 4;
  private static final long MIN_CELL_MILLIS = 1000;

  /** A step that needs more cells is a backlog, and says little of the next. */
  private static final int MAX_USUAL_CELLS = 16;

  /** Letting rows go takes a checkpoint, so a busy view does it only after this many. */
  private static final int MOVES_BETWEEN_TRIMS = 8;

  /**
   * What to do next.
   *
   * @param files the tables as the step leaves them
   */
  public record Choice(InputStep.Kind kind, List<LiveFiles> files, LoadedTimes after) {}

  /**
   * Changes nothing.
   *
   * @param isNew whether the newest tables differ from those of the last step
   * @return null if there is nothing to do
   */
  public @Nullable Choice choose(
      LoadedTimes times, List<KnownFiles> known, List<LiveFiles> newest, boolean isNew) {
    if (times.isBlank()) {
      NavigableSet<Long> latest = new TreeSet<>();
      for (int i = 0; i < columns.size(); i++) {
        columns.get(i).latestIn(newest.get(i)).ifPresent(time -> latest.add(cellOf(time)));
      }
      return new Choice(
          InputStep.Kind.WHOLE, newest, times.afterMove(TimeRanges.ALL, around(latest)));
    }
    if (!isNew) {
      TimeRanges kept = times.loaded().and(times.expected());
      return haveRows(newest, times.loaded().without(kept))
          ? new Choice(InputStep.Kind.MUTED, newest, times.with(kept))
          : null;
    }
    NavigableSet<Long> cells = new TreeSet<>();
    NavigableSet<Long> latest = new TreeSet<>();
    List<LiveFiles> before = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      NavigableSet<Long> own = new TreeSet<>();
      long since = known.get(i).snapshot();
      Snapshot old = newest.get(i).table().snapshot(since);
      if ((old == null && since != SnapshotMark.EMPTY.id())
          || !columns
              .get(i)
              .readAppended(newest.get(i), since, cellMillis(), time -> own.add(cellOf(time)))) {
        LoadedTimes after = times.afterLoss();
        // If the state lacks the rows that have gone, their files may be gone too.
        return after.isBlank()
            ? new Choice(
                InputStep.Kind.MUTED, newest.stream().map(files -> files.at(null)).toList(), after)
            : new Choice(InputStep.Kind.CHANGE, newest, after);
      }
      before.add(newest.get(i).at(old));
      cells.addAll(own);
      own.descendingSet().stream().limit(1).forEach(latest::add);
    }
    TimeRanges needed = around(cells);
    TimeRanges kept = times.loaded().and(times.expected()).or(needed);
    if (haveRows(before, needed.without(times.loaded()))
        || (times.moves() >= MOVES_BETWEEN_TRIMS
            && haveRows(before, times.loaded().without(kept)))) {
      return new Choice(InputStep.Kind.MUTED, before, times.with(kept));
    }
    return new Choice(
        InputStep.Kind.CHANGE,
        newest,
        times.afterMove(needed, cells.size() > MAX_USUAL_CELLS ? around(latest) : needed));
  }

  /** Whether a file of this input may have a row at these times. */
  public boolean mayMeet(int input, DataFile file, TimeRanges times) {
    return columns.get(input).mayMeet(file, times);
  }

  private boolean haveRows(List<LiveFiles> tables, TimeRanges times) {
    return IntStream.range(0, tables.size())
        .anyMatch(i -> tables.get(i).all().stream().anyMatch(file -> mayMeet(i, file, times)));
  }

  private long cellMillis() {
    return Math.max(MIN_CELL_MILLIS, reachMillis() / CELLS_IN_REACH);
  }

  /** Times are cut down to milliseconds, which can add one to a distance. */
  private long reachMillis() {
    return reach.toMillis() + 1;
  }

  /** The first time of its cell. */
  private long cellOf(long time) {
    return time == TimeRanges.NULL_TIME ? time : time - Math.floorMod(time, cellMillis());
  }

  private TimeRanges around(NavigableSet<Long> cells) {
    List<Long> edges = new ArrayList<>();
    for (long cell : cells) {
      boolean isNull = cell == TimeRanges.NULL_TIME;
      long start = isNull ? cell : cellOf(cell - reachMillis());
      long end = isNull ? cell + 1 : cellOf(cell + cellMillis() - 1 + reachMillis()) + cellMillis();
      if (!edges.isEmpty() && edges.get(edges.size() - 1) >= start) {
        edges.set(edges.size() - 1, end);
      } else {
        edges.addAll(List.of(start, end));
      }
    }
    return new TimeRanges(edges.stream().mapToLong(Long::longValue).toArray());
  }
}
