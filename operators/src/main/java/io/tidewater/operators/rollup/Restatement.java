package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.WindowRepair.GroupWindow;
import io.tidewater.operators.rollup.internal.ColumnPacker;
import io.tidewater.operators.rollup.internal.Micros;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes, from the stored events, the closed windows that overlap a span of time. It takes the
 * span in stretches, so that only so many events are added up at once. For one use, by one thread.
 */
public final class Restatement {
  private static final long MINUTE = 60_000_000;
  private static final int EVENTS_IN_STRETCH = 1_000_000;

  /**
   * What was done.
   *
   * @param removed rows whose events are gone, or now belong to a longer session
   * @param open the windows that have events and have not closed: from the first one's start until
   *     the first of them closes; null if there are none
   */
  public record Result(long written, long removed, @Nullable Span open) {}

  /** What becomes of a row none of whose events is stored. */
  public enum Eventless {
    KEEP,
    /** Except before the first stored event: the events table may have been trimmed there. */
    REMOVE
  }

  /**
   * The windows that start in {@code starts}, and in the first stretch those that reach into it.
   */
  private record Stretch(Span starts, boolean isFirst) {
    boolean has(long start, long end) {
      return start < starts.end() && (isFirst ? end > starts.start() : start >= starts.start());
    }
  }

  private record Pass(Span span, PartialAggregates pieces) {}

  /** Ends a scan. */
  private static final class Found extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Rollup rollup;
  private final Aggregator aggregator;
  private final WindowTimes timeline;
  private final WindowRepair.Snapshot tables;
  private final long watermark;
  private final Consumer<RowData> out;
  private final int eventsInStretch;
  private final Set<GroupWindow> writtenInStretch = new HashSet<>();
  private final List<GroupWindow> removedInStretch = new ArrayList<>();
  private long written;
  private long removed;
  private long openFrom = Long.MAX_VALUE;
  private long firstClosing = Long.MAX_VALUE;

  /** The results must have their window's end. The consumer takes rows and deletes. */
  public Restatement(Rollup rollup, WindowRepair.Snapshot tables, Consumer<RowData> out) {
    this(rollup, tables, out, EVENTS_IN_STRETCH);
  }

  Restatement(
      Rollup rollup, WindowRepair.Snapshot tables, Consumer<RowData> out, int eventsInStretch) {
    this.rollup = rollup;
    this.aggregator = new Aggregator(rollup);
    this.timeline = new WindowTimes(rollup);
    this.tables = tables;
    this.watermark = Micros.ofMillis(tables.watermark());
    this.out = out;
    this.eventsInStretch = eventsInStretch;
  }

  /** Restates the span. */
  public Result run(Span span, Eventless eventless) {
    NavigableMap<Long, Long> byMinute = new TreeMap<>();
    tables
        .events()
        .scan(
            List.of(span),
            event ->
                byMinute.merge(
                    Math.floorDiv(aggregator.timeOf(event), MINUTE) * MINUTE, 1L, Long::sum));
    long keptUntil =
        eventless == Eventless.KEEP
            ? Long.MAX_VALUE
            : hasEventBefore(span.start())
                ? Long.MIN_VALUE
                : byMinute.isEmpty() ? Long.MAX_VALUE : byMinute.firstKey();
    long start = span.start();
    for (long end : endsOfStretches(span, byMinute)) {
      Stretch stretch = new Stretch(new Span(start, end), start == span.start());
      FixedWindowGrid grid = timeline.grid;
      Pass pass = grid == null ? sessions(stretch) : fixed(stretch, grid);
      removeStaleRows(stretch, pass, keptUntil);
      if (grid == null) {
        writeOtherParts();
      }
      writtenInStretch.clear();
      removedInStretch.clear();
      start = end;
    }
    return new Result(
        written, removed, openFrom == Long.MAX_VALUE ? null : new Span(openFrom, firstClosing));
  }

  private boolean hasEventBefore(long time) {
    try {
      tables
          .events()
          .scan(
              List.of(new Span(Long.MIN_VALUE, time)),
              event -> {
                if (aggregator.timeOf(event) < time) {
                  throw new Found();
                }
              });
      return false;
    } catch (Found one) {
      return true;
    }
  }

  private List<Long> endsOfStretches(Span span, NavigableMap<Long, Long> byMinute) {
    List<Long> ends = new ArrayList<>();
    long events = 0;
    for (Map.Entry<Long, Long> minute :
        byMinute.subMap(span.start(), false, span.end(), false).entrySet()) {
      if (events > 0 && events + minute.getValue() > eventsInStretch) {
        // A window is added up in one stretch, so a cut inside its first slice would gain nothing.
        long cut = timeline.pieceStart(minute.getKey());
        if (cut > (ends.isEmpty() ? span.start() : ends.get(ends.size() - 1))) {
          ends.add(cut);
          events = 0;
        }
      }
      events += minute.getValue();
    }
    ends.add(span.end());
    return ends;
  }

  private Pass fixed(Stretch stretch, FixedWindowGrid grid) {
    Pass pass =
        pass(
            new Span(
                grid.windowsAt(stretch.starts.start()).get(0).start(),
                grid.lastEnd(stretch.starts.end() - 1)));
    pass.pieces
        .byGroup()
        .forEach(
            (group, slices) ->
                slices.keySet().stream()
                    .flatMap(slice -> grid.windowsAt(slice).stream())
                    .filter(window -> stretch.has(window.start(), window.end()))
                    .distinct()
                    .forEach(window -> write(group, window, pass.pieces.within(group, window))));
    return pass;
  }

  /** A session has no set length, so look ever further for its ends. */
  private Pass sessions(Stretch stretch) {
    for (long reach = Recomputation.WIDENING * timeline.gap; ; reach *= Recomputation.WIDENING) {
      Pass pass = pass(new Span(stretch.starts.start() - reach, stretch.starts.end() + reach));
      if (pass.pieces.byGroup().values().stream()
          .flatMap(sessions -> sessions.values().stream())
          .filter(session -> stretch.has(session.start, session.end))
          .allMatch(
              session ->
                  new Span(session.start - timeline.gap, session.end)
                      .isWithin(List.of(pass.span)))) {
        pass.pieces
            .byGroup()
            .forEach(
                (group, sessions) ->
                    sessions.values().stream()
                        .filter(session -> stretch.has(session.start, session.end))
                        .forEach(
                            session ->
                                write(
                                    group, new Span(session.start, session.end), session.totals)));
        return pass;
      }
    }
  }

  private void writeOtherParts() {
    new SplitSessions(rollup, tables).around(writtenInStretch, removedInStretch).forEach(out);
  }

  private Pass pass(Span span) {
    return new Pass(span, new Recomputation(rollup, span, tables.events()).pieces());
  }

  private void write(String group, Span window, Aggregator.Totals totals) {
    if (isClosed(window.end())) {
      out.accept(totals.toRow(group, window, tables.version()));
      writtenInStretch.add(new GroupWindow(group, window));
      written++;
    } else {
      openFrom = Math.min(openFrom, window.start());
      firstClosing = Math.min(firstClosing, closingOf(window.end()));
    }
  }

  private void removeStaleRows(Stretch stretch, Pass pass, long keptUntil) {
    ColumnPacker groups = new ColumnPacker(rollup.output(), rollup.groupBy());
    tables
        .results()
        .scan(
            List.of(pass.span),
            row -> {
              Span window =
                  new Span(Micros.of(row.getTimestamp(0, 6)), Micros.of(row.getTimestamp(1, 6)));
              String group = groups.pack(row);
              if (Span.at(window.start()).isWithin(List.of(pass.span))
                  && isStale(window, pass.pieces.of(group), stretch, keptUntil)) {
                out.accept(aggregator.deleteRow(group, window.start(), tables.version()));
                removedInStretch.add(new GroupWindow(group, window));
                removed++;
              }
            });
  }

  private boolean isStale(
      Span row,
      NavigableMap<Long, PartialAggregates.Piece> pieces,
      Stretch stretch,
      long keptUntil) {
    if (timeline.grid == null) {
      Map.Entry<Long, PartialAggregates.Piece> before = pieces.floorEntry(row.start());
      PartialAggregates.Piece session = before == null ? null : before.getValue();
      if (session != null && row.start() < session.end) {
        return session.start < row.start()
            && stretch.has(session.start, session.end)
            && isClosed(session.end);
      }
    } else if (!pieces.subMap(row.start(), row.end()).isEmpty()) {
      return false;
    }
    return stretch.has(row.start(), row.end()) && isClosed(row.end()) && row.end() > keptUntil;
  }

  private boolean isClosed(long end) {
    return closingOf(end) <= watermark;
  }

  private long closingOf(long end) {
    FixedWindowGrid grid = timeline.grid;
    return grid == null ? end : grid.closingOf(end);
  }
}
