package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.Aggregator.Totals;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;

/** Partial totals in memory, by group and then by slice or session. */
final class PartialAggregates {

  /** A slice, whose end is not used, or a session. */
  static final class Piece {
    final long start;
    final Totals totals;
    long end;

    private Piece(long start, long end, Totals totals) {
      this.start = start;
      this.end = end;
      this.totals = totals;
    }
  }

  private final Aggregator aggregator;
  private final WindowTimes timeline;
  private final Map<String, NavigableMap<Long, Piece>> byGroup = new HashMap<>();
  private int size;

  PartialAggregates(Aggregator aggregator, WindowTimes timeline) {
    this.aggregator = aggregator;
    this.timeline = timeline;
  }

  void add(String group, long time, RowData event) {
    NavigableMap<Long, Piece> pieces = byGroup.computeIfAbsent(group, unused -> new TreeMap<>());
    size -= pieces.size();
    (timeline.grid == null ? sessionFor(time, pieces) : sliceFor(time, pieces)).totals.add(event);
    size += pieces.size();
  }

  int size() {
    return size;
  }

  /** Each group's pieces by their start. */
  Map<String, NavigableMap<Long, Piece>> byGroup() {
    return byGroup;
  }

  NavigableMap<Long, Piece> of(String group) {
    return byGroup.getOrDefault(group, Collections.emptyNavigableMap());
  }

  /** The totals of a group's slices in a fixed window. */
  Totals within(String group, Span window) {
    Totals totals = aggregator.newTotals();
    of(group)
        .subMap(window.start(), window.end())
        .values()
        .forEach(slice -> totals.merge(slice.totals.toBytes()));
    return totals;
  }

  private Piece sliceFor(long time, NavigableMap<Long, Piece> slices) {
    return slices.computeIfAbsent(
        timeline.pieceStart(time), start -> new Piece(start, start, aggregator.newTotals()));
  }

  private Piece sessionFor(long time, NavigableMap<Long, Piece> sessions) {
    Map.Entry<Long, Piece> before = sessions.floorEntry(time);
    Map.Entry<Long, Piece> after = sessions.higherEntry(time);
    boolean joinsBefore = before != null && time < before.getValue().end;
    long end = time + timeline.gap;
    Piece session = before != null && joinsBefore ? before.getValue() : null;
    if (after != null && after.getKey() < end) {
      Piece later = after.getValue();
      sessions.remove(later.start);
      end = later.end;
      if (session == null) {
        session = new Piece(time, end, later.totals);
      } else {
        session.totals.merge(later.totals.toBytes());
      }
    } else if (session == null) {
      session = new Piece(time, end, aggregator.newTotals());
    }
    session.end = Math.max(session.end, end);
    sessions.put(session.start, session);
    return session;
  }
}
