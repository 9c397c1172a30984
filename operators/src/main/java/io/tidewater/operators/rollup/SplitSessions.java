package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.WindowRepair.GroupWindow;
import io.tidewater.operators.rollup.internal.ColumnPacker;
import io.tidewater.operators.rollup.internal.Micros;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;

/**
 * Finds the sessions that an erasure has split in several. The stored row and the live job still
 * take such a session for one, and writing only one part would count that part's events twice or
 * lose the others. So the row is replaced by all of its parts at once.
 */
final class SplitSessions {
  private final Rollup rollup;
  private final Aggregator aggregator;
  private final WindowRepair.Snapshot tables;
  private final long gap;
  private final long watermark;

  SplitSessions(Rollup rollup, WindowRepair.Snapshot tables) {
    this.rollup = rollup;
    this.aggregator = new Aggregator(rollup);
    this.tables = tables;
    this.gap = new WindowTimes(rollup).gap;
    this.watermark = Micros.ofMillis(tables.watermark());
  }

  /**
   * The further rows and deletes that must go with these changes.
   *
   * @param written recomputed sessions
   * @param removed rows that are deleted
   */
  List<RowData> around(Set<GroupWindow> written, Collection<GroupWindow> removed) {
    List<RowData> changes = new ArrayList<>();
    Set<GroupWindow> sessions = new HashSet<>(written);
    Set<GroupWindow> replaced = new HashSet<>();
    List<GroupWindow> fresh = new ArrayList<>(written);
    fresh.addAll(removed);
    while (tables.events().hasErasures() && !fresh.isEmpty()) {
      Map<String, NavigableMap<Long, Long>> whole = byGroup(sessions);
      Map<String, NavigableMap<Long, Long>> touched = byGroup(fresh);
      List<GroupWindow> split = new ArrayList<>();
      scanRows(
          spansOf(fresh),
          row -> {
            if (overlaps(touched, row) && !holds(whole, row) && replaced.add(row)) {
              split.add(row);
            }
          });
      fresh.clear();
      partsOf(split)
          .forEach(
              (part, totals) -> {
                if (part.window().end() <= watermark && sessions.add(part)) {
                  changes.add(totals.toRow(part.group(), part.window(), tables.version()));
                  fresh.add(part);
                }
              });
    }
    Map<String, NavigableMap<Long, Long>> whole = byGroup(sessions);
    for (GroupWindow row : replaced) {
      if (!of(whole, row).containsKey(row.window().start())) {
        changes.add(aggregator.deleteRow(row.group(), row.window().start(), tables.version()));
      }
    }
    return changes;
  }

  /**
   * Those of these closed sessions that the live job may still hold open, as part of a longer one,
   * each with the watermark at which to look again. Such a session has an event that was on time,
   * and no row yet, and its group has a session open.
   */
  Map<GroupWindow, Long> stillLive(Set<GroupWindow> sessions, Collection<LateEvent> late) {
    Map<GroupWindow, Long> live = new HashMap<>();
    if (!tables.events().hasErasures() || sessions.isEmpty()) {
      return live;
    }
    List<GroupWindow> stored = new ArrayList<>();
    scanRows(spansOf(sessions), stored::add);
    Map<String, NavigableMap<Long, Long>> rows = byGroup(stored);
    Map<String, NavigableMap<Long, Long>> closed = byGroup(sessions);
    Set<GroupWindow> lateEvents =
        late.stream()
            .map(held -> new GroupWindow(held.group, Span.at(held.time)))
            .collect(Collectors.toSet());

    Map<String, Long> openUntil = new HashMap<>();
    Set<GroupWindow> unwritten = new HashSet<>();
    List<Span> spans = new ArrayList<>(spansOf(sessions));
    spans.add(new Span(watermark - gap, Long.MAX_VALUE));
    tables
        .events()
        .scan(
            Span.union(spans),
            row -> {
              long time = aggregator.timeOf(row);
              GroupWindow event = new GroupWindow(aggregator.groupOf(row), Span.at(time));
              if (time + gap > watermark && closed.containsKey(event.group())) {
                openUntil.merge(event.group(), time + gap, Math::max);
              } else if (holds(closed, event)
                  && !holds(rows, event)
                  && !lateEvents.contains(event)) {
                Map.Entry<Long, Long> session = of(closed, event).floorEntry(time);
                unwritten.add(
                    new GroupWindow(event.group(), new Span(session.getKey(), session.getValue())));
              }
            });
    for (GroupWindow session : unwritten) {
      Long until = openUntil.get(session.group());
      if (until != null) {
        live.put(session, until);
      }
    }
    return live;
  }

  /** The sessions that overlap these rows. They have no set length, so look ever further. */
  private Map<GroupWindow, Aggregator.Totals> partsOf(List<GroupWindow> rows) {
    Map<GroupWindow, Aggregator.Totals> parts = new HashMap<>();
    List<GroupWindow> unresolved = new ArrayList<>(rows);
    for (long reach = 2 * gap; !unresolved.isEmpty(); reach *= Recomputation.WIDENING) {
      Map<String, List<Span>> wanted = new HashMap<>();
      for (GroupWindow row : unresolved) {
        wanted
            .computeIfAbsent(row.group(), unused -> new ArrayList<>())
            .add(new Span(row.window().start() - reach, row.window().end() + reach));
      }
      Recomputation pass = new Recomputation(rollup, wanted, tables.events());
      unresolved.removeIf(row -> takeIfWhole(row, pass, parts));
    }
    return parts;
  }

  private boolean takeIfWhole(
      GroupWindow row, Recomputation pass, Map<GroupWindow, Aggregator.Totals> parts) {
    List<PartialAggregates.Piece> found =
        pass.pieces().of(row.group()).headMap(row.window().end()).values().stream()
            .filter(piece -> piece.end > row.window().start())
            .toList();
    if (!found.stream()
        .allMatch(piece -> pass.covers(row.group(), new Span(piece.start - gap, piece.end)))) {
      return false;
    }
    for (PartialAggregates.Piece piece : found) {
      parts.put(new GroupWindow(row.group(), new Span(piece.start, piece.end)), piece.totals);
    }
    return true;
  }

  private void scanRows(List<Span> spans, Consumer<GroupWindow> rows) {
    ColumnPacker groups = new ColumnPacker(rollup.output(), rollup.groupBy());
    tables
        .results()
        .scan(
            spans,
            row ->
                rows.accept(
                    new GroupWindow(
                        groups.pack(row),
                        new Span(
                            Micros.of(row.getTimestamp(0, 6)),
                            Micros.of(row.getTimestamp(1, 6))))));
  }

  private static List<Span> spansOf(Collection<GroupWindow> windows) {
    return Span.union(windows.stream().map(GroupWindow::window).toList());
  }

  /** Each group's windows, from their start to their end. Those that overlap become one. */
  private static Map<String, NavigableMap<Long, Long>> byGroup(Collection<GroupWindow> windows) {
    Map<String, NavigableMap<Long, Long>> groups = new HashMap<>();
    windows.stream()
        .sorted((one, other) -> Long.compare(one.window().start(), other.window().start()))
        .forEach(
            each -> {
              NavigableMap<Long, Long> own =
                  groups.computeIfAbsent(each.group(), unused -> new TreeMap<>());
              Map.Entry<Long, Long> last = own.lastEntry();
              boolean joins = last != null && each.window().start() < last.getValue();
              own.merge(
                  joins ? own.lastKey() : each.window().start(), each.window().end(), Math::max);
            });
    return groups;
  }

  private static NavigableMap<Long, Long> of(
      Map<String, NavigableMap<Long, Long>> groups, GroupWindow window) {
    return groups.getOrDefault(window.group(), new TreeMap<>());
  }

  private static boolean holds(Map<String, NavigableMap<Long, Long>> groups, GroupWindow part) {
    Map.Entry<Long, Long> before = of(groups, part).floorEntry(part.window().start());
    return before != null && part.window().end() <= before.getValue();
  }

  private static boolean overlaps(Map<String, NavigableMap<Long, Long>> groups, GroupWindow other) {
    Map.Entry<Long, Long> before = of(groups, other).lowerEntry(other.window().end());
    return before != null && before.getValue() > other.window().start();
  }
}
