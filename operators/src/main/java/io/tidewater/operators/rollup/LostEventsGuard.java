package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.ColumnPacker;
import io.tidewater.operators.rollup.internal.Micros;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Protects stored results whose events have been removed from the events table. It passes
 * recomputed rows and deletes on, except those that would replace a row which counts more events
 * than are left. For use by one thread.
 */
public final class LostEventsGuard implements Consumer<RowData> {
  private static final int ROWS_AT_ONCE = 200_000;

  /**
   * The tables at an earlier moment. Older rows are judged by that, so that the late events which
   * have come since do not make up for lost ones.
   *
   * @param watermark the results', in epoch milliseconds
   * @param followsRemoval whether another engine is known to have removed events by then
   */
  public record Earlier(
      long watermark, long version, TimeRangeReader events, boolean followsRemoval) {}

  private record Stored(String group, Span window, long version, long events) {}

  /** Ends a scan. */
  private static final class Found extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Rollup rollup;
  private final Aggregator aggregator;
  private final @Nullable FixedWindowGrid grid;
  private final ColumnPacker groups;
  private final WindowRepair.Snapshot now;
  private final Earlier earlier;
  private final Consumer<RowData> out;
  private final List<RowData> waiting = new ArrayList<>();
  private final Set<Stored> kept = new HashSet<>();

  /** By group, the places at which nothing may change. */
  private final Map<String, List<Span>> withheld = new HashMap<>();

  /** The results must have their window's end and their version. */
  public LostEventsGuard(
      Rollup rollup, WindowRepair.Snapshot now, Earlier earlier, Consumer<RowData> out) {
    this.rollup = rollup;
    this.aggregator = new Aggregator(rollup);
    this.grid = new WindowTimes(rollup).grid;
    this.groups = new ColumnPacker(rollup.output(), rollup.groupBy());
    this.now = now;
    this.earlier = earlier;
    this.out = out;
  }

  /** Takes a row or a delete. The two that make a merged session should come close together. */
  @Override
  public void accept(RowData row) {
    waiting.add(row);
    if (waiting.size() == ROWS_AT_ONCE) {
      flush();
    }
  }

  /** Judges the rows so far. */
  public void flush() {
    List<Stored> replaced = replaced();
    List<Stored> lacking = shortOf(earlier.events, replaced, this::isOlder);
    lacking.addAll(shortOf(now.events(), replaced, row -> !isOlder(row)));
    kept.addAll(lacking);
    lacking.forEach(row -> add(withheld, row.group, placeOf(row.window)));
    withheld.replaceAll((group, spans) -> Span.union(spans));
    // A session that is withheld absorbs no other row either.
    List<RowData> sessions =
        waiting.stream().filter(row -> grid == null && isWithheld(row)).toList();
    sessions.forEach(row -> add(withheld, groups.pack(row), placeOf(row)));
    withheld.replaceAll((group, spans) -> Span.union(spans));
    waiting.stream().filter(row -> !isWithheld(row)).forEach(out);
    waiting.clear();
  }

  /** How many stored rows were left as they are. */
  public int keptRows() {
    return kept.size();
  }

  /** From the first of their windows to the last. */
  public Optional<Span> keptTimes() {
    return kept.stream()
        .map(Stored::window)
        .reduce(
            (one, other) ->
                new Span(Math.min(one.start(), other.start()), Math.max(one.end(), other.end())));
  }

  private List<Stored> replaced() {
    Map<String, List<Span>> places = new HashMap<>();
    waiting.forEach(row -> add(places, groups.pack(row), placeOf(row)));
    places.replaceAll((group, spans) -> Span.union(spans));
    int events = rollup.output().size() - 1;
    List<Stored> rows = new ArrayList<>();
    now.results()
        .scan(
            Span.union(places.values().stream().flatMap(List::stream).toList()),
            row -> {
              String group = groups.pack(row);
              if (!row.isNullAt(events) && meets(places, group, placeOf(row))) {
                long version = row.isNullAt(events - 1) ? 0 : row.getLong(events - 1);
                rows.add(new Stored(group, windowOf(row), version, row.getLong(events)));
              }
            });
    return rows;
  }

  private boolean isOlder(Stored row) {
    long closing = grid == null ? row.window.end() : grid.closingOf(row.window.end());
    return row.version == 0
        ? closing <= Micros.ofMillis(earlier.watermark)
        : row.version <= earlier.version;
  }

  private List<Stored> shortOf(TimeRangeReader events, List<Stored> all, Predicate<Stored> chosen) {
    List<Stored> rows = all.stream().filter(chosen).toList();
    Map<String, List<Span>> wanted = new HashMap<>();
    // By group, the events from each start or end of a window up to the next.
    Map<String, NavigableMap<Long, Long>> counts = new HashMap<>();
    for (Stored row : rows) {
      add(wanted, row.group, row.window);
      NavigableMap<Long, Long> bounds = counts.computeIfAbsent(row.group, key -> new TreeMap<>());
      bounds.put(row.window.start(), 0L);
      bounds.put(row.window.end(), 0L);
    }
    Recomputation.forEachEvent(
        rollup,
        wanted,
        events,
        event -> {
          NavigableMap<Long, Long> bounds = counts.get(aggregator.groupOf(event));
          if (bounds != null) {
            bounds.merge(bounds.floorKey(aggregator.timeOf(event)), 1L, Long::sum);
          }
        });
    List<Stored> lacking = new ArrayList<>();
    Map<Long, Boolean> atTheEdge = new HashMap<>();
    for (Stored row : rows) {
      long left =
          counts
              .getOrDefault(row.group, Collections.emptyNavigableMap())
              .subMap(row.window.start(), row.window.end())
              .values()
              .stream()
              .mapToLong(Long::longValue)
              .sum();
      // An erasure takes events too, and the row should then follow. A trim takes the oldest.
      if (left < row.events
          && (!now.events().hasErasures()
              || (left == 0 && earlier.followsRemoval)
              || atTheEdge.computeIfAbsent(row.window.start(), at -> isTrimmedUpTo(at, events)))) {
        lacking.add(row);
      }
    }
    return lacking;
  }

  private boolean isTrimmedUpTo(long time, TimeRangeReader events) {
    return !hasBefore(time, events, event -> aggregator.timeOf(event) < time)
        && (earlier.followsRemoval
            || hasBefore(time, now.results(), row -> windowOf(row).end() <= time));
  }

  private static boolean hasBefore(long time, TimeRangeReader table, Predicate<RowData> isBefore) {
    try {
      table.scan(
          List.of(new Span(Long.MIN_VALUE, time)),
          row -> {
            if (isBefore.test(row)) {
              throw new Found();
            }
          });
      return false;
    } catch (Found one) {
      return true;
    }
  }

  private boolean isWithheld(RowData row) {
    return !withheld.isEmpty() && meets(withheld, groups.pack(row), placeOf(row));
  }

  private Span placeOf(RowData row) {
    return row.getRowKind() == RowKind.DELETE
        ? Span.at(Micros.of(row.getTimestamp(0, 6)))
        : placeOf(windowOf(row));
  }

  /** A fixed window replaces the row with its start, and a session all that it overlaps. */
  private Span placeOf(Span window) {
    return grid == null ? window : Span.at(window.start());
  }

  private static Span windowOf(RowData row) {
    return new Span(Micros.of(row.getTimestamp(0, 6)), Micros.of(row.getTimestamp(1, 6)));
  }

  private static void add(Map<String, List<Span>> spans, String group, Span span) {
    spans.computeIfAbsent(group, unused -> new ArrayList<>()).add(span);
  }

  /** Each group's spans are a union. */
  private static boolean meets(Map<String, List<Span>> spans, String group, Span span) {
    return Collections.binarySearch(
            spans.getOrDefault(group, List.of()),
            span,
            (one, other) -> one.end() <= other.start() ? -1 : other.end() <= one.start() ? 1 : 0)
        >= 0;
  }
}
