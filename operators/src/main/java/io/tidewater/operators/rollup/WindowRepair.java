package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.Aggregator.Totals;
import io.tidewater.operators.rollup.internal.ColumnPacker;
import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.source.Reading;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Recomputes the windows of late events from the stored events, once the live job has closed them.
 * It adds no deltas, so meeting an event twice does no harm. For use by one thread.
 */
public final class WindowRepair {

  /**
   * The tables as of one moment. Read the results first, so that the events are no older.
   *
   * @param watermark the results', in epoch milliseconds
   * @param version rises with each change to the events
   * @param replayedUpTo the offsets of the repair topic up to which replayed events are stored
   */
  public record Snapshot(
      long watermark,
      TimeRangeReader results,
      TimeRangeReader events,
      long version,
      Map<Integer, Long> replayedUpTo) {}

  /** A session's row. The group is in a packed form. */
  public record SessionStart(String group, long start) {}

  /** What a round gave: rows and deletes to write, and the sessions among the rows. */
  public record Round(List<RowData> rows, List<SessionStart> sessions) {}

  record GroupWindow(String group, Span window) {}

  private final Rollup rollup;
  private final Aggregator aggregator;
  private final WindowTimes timeline;
  private final List<LateEvent> waiting = new ArrayList<>();

  /** Starts with no event. */
  public WindowRepair(Rollup rollup) {
    this.rollup = rollup;
    this.aggregator = new Aggregator(rollup);
    this.timeline = new WindowTimes(rollup);
  }

  /** Takes a row of the repair topic, and where in that topic it is. */
  public void hold(Reading.Row held, int sidePartition, long sideOffset) {

    hold(
        new LateEvent(
            aggregator.groupOf(held.row()),
            aggregator.timeOf(held.row()),
            Micros.ofMillis(held.judgedAt()),
            held.judgedAt() == SideRecord.NOT_JUDGED,
            sidePartition,
            sideOffset));
  }

  void hold(LateEvent event) {
    waiting.add(event);
  }

  /** The number of events that wait for a window to close. */
  public int waiting() {
    return waiting.size();
  }

  /** The earliest event time among them. */
  public Optional<Instant> waitingSince() {
    return waiting.stream()
        .map(held -> held.time)
        .min(Long::compare)
        .map(time -> Instant.EPOCH.plus(time, ChronoUnit.MICROS));
  }

  /** From where, in each partition of the repair topic, they could be read again. */
  public Map<Integer, Long> waitingFrom() {
    Map<Integer, Long> offsets = new TreeMap<>();
    waiting.forEach(held -> offsets.merge(held.sidePartition, held.sideOffset, Math::min));
    return offsets;
  }

  /**
   * Recomputes all that can be.
   *
   * @param unseen sessions from earlier rounds that may not be in the snapshot yet
   */
  public Round recompute(Snapshot snapshot, Collection<SessionStart> unseen) {
    long watermark = Micros.ofMillis(snapshot.watermark);
    List<LateEvent> due =
        waiting.stream()
            .filter(held -> held.notBefore <= watermark && isStored(held, snapshot))
            .toList();
    FixedWindowGrid grid = timeline.grid;
    Round round =
        grid == null
            ? sessions(due, watermark, snapshot, unseen)
            : fixed(due, grid, watermark, snapshot);
    waiting.removeIf(held -> held.isDone);
    return round;
  }

  private Round fixed(
      List<LateEvent> due, FixedWindowGrid grid, long watermark, Snapshot snapshot) {
    Function<LateEvent, List<Span>> lacking =
        held ->
            grid.windowsAt(held.time).stream()
                .filter(
                    window ->
                        grid.closingOf(window.end()) <= held.judgedAt
                            && grid.closingOf(window.end()) > held.doneUpTo)
                .toList();
    Function<LateEvent, List<Span>> closed =
        lacking.andThen(
            windows ->
                windows.stream()
                    .filter(window -> grid.closingOf(window.end()) <= watermark)
                    .toList());
    Recomputation pass = scan(due, closed, snapshot);
    Set<GroupWindow> windows = new HashSet<>();
    for (LateEvent held : due) {
      closed.apply(held).forEach(window -> windows.add(new GroupWindow(held.group, window)));
      held.doneUpTo = watermark;
      List<Span> left = lacking.apply(held);
      held.isDone = left.isEmpty();
      held.notBefore = held.isDone ? watermark : grid.closingOf(left.get(0).end());
    }
    List<RowData> rows = new ArrayList<>();
    for (GroupWindow each : windows) {
      Totals totals = pass.pieces().within(each.group, each.window);
      if (!totals.isEmpty()) {
        rows.add(totals.toRow(each.group, each.window, snapshot.version));
      }
    }
    return new Round(rows, List.of());
  }

  private Round sessions(
      List<LateEvent> due, long watermark, Snapshot snapshot, Collection<SessionStart> unseen) {
    Map<GroupWindow, Totals> closed = new HashMap<>();
    Map<LateEvent, GroupWindow> sessionOf = new HashMap<>();
    List<LateEvent> unresolved = due;
    for (long reach = Recomputation.WIDENING * timeline.gap;
        !unresolved.isEmpty();
        reach *= Recomputation.WIDENING) {
      long within = reach;
      Recomputation pass =
          scan(
              unresolved,
              held -> List.of(new Span(held.time - within, held.time + within)),
              snapshot);
      List<LateEvent> further = new ArrayList<>();
      for (LateEvent held : unresolved) {
        Map.Entry<Long, PartialAggregates.Piece> found =
            pass.pieces().of(held.group).floorEntry(held.time);

        PartialAggregates.Piece session = found == null ? null : found.getValue();
        if (session == null || session.end <= held.time) {
          // The attempt that held it was undone, and the next did not store it.
          held.isDone = true;
        } else if (session.end > watermark) {
          held.notBefore = session.end;
        } else if (pass.covers(held.group, new Span(session.start - timeline.gap, session.end))) {
          GroupWindow window = new GroupWindow(held.group, new Span(session.start, session.end));
          closed.put(window, session.totals);
          sessionOf.put(held, window);
        } else {
          further.add(held);
        }
      }
      unresolved = further;
    }
    SplitSessions splits = new SplitSessions(rollup, snapshot);
    Map<GroupWindow, Long> live = splits.stillLive(closed.keySet(), waiting);
    closed.keySet().removeAll(live.keySet());
    sessionOf.forEach(
        (held, session) -> {
          held.isDone = !live.containsKey(session);
          held.notBefore = live.getOrDefault(session, held.notBefore);
        });

    List<RowData> rows = splits.around(closed.keySet(), List.of());
    List<SessionStart> starts = new ArrayList<>();
    ColumnPacker groups = new ColumnPacker(rollup.output(), rollup.groupBy());
    rows.stream()
        .filter(row -> row.getRowKind() != RowKind.DELETE)
        .forEach(
            row ->
                starts.add(new SessionStart(groups.pack(row), Micros.of(row.getTimestamp(0, 6)))));
    closed.forEach(
        (each, totals) -> {
          rows.add(totals.toRow(each.group, each.window, snapshot.version));
          starts.add(new SessionStart(each.group, each.window.start()));
        });
    absorbedBy(closed.keySet(), snapshot, unseen)
        .forEach(
            absorbed ->
                rows.add(aggregator.deleteRow(absorbed.group, absorbed.start, snapshot.version)));
    return new Round(rows, starts);
  }

  /** The rows that start inside these sessions. */
  private Set<SessionStart> absorbedBy(
      Set<GroupWindow> sessions, Snapshot snapshot, Collection<SessionStart> unseen) {
    Map<String, List<Span>> insides = new HashMap<>();
    for (GroupWindow each : sessions) {
      insides
          .computeIfAbsent(each.group, unused -> new ArrayList<>())
          .add(new Span(each.window.start() + 1, each.window.end()));
    }
    insides.replaceAll((group, spans) -> Span.union(spans));
    Set<SessionStart> absorbed = new HashSet<>();
    Consumer<SessionStart> consider =
        row -> {
          if (Span.at(row.start).isWithin(insides.getOrDefault(row.group, List.of()))) {
            absorbed.add(row);
          }
        };
    unseen.forEach(consider);
    ColumnPacker groups = new ColumnPacker(rollup.output(), rollup.groupBy());
    snapshot.results.scan(
        Span.union(sessions.stream().map(GroupWindow::window).toList()),
        row ->
            consider.accept(new SessionStart(groups.pack(row), Micros.of(row.getTimestamp(0, 6)))));
    return absorbed;
  }

  private Recomputation scan(
      List<LateEvent> events, Function<LateEvent, List<Span>> spansOf, Snapshot snapshot) {
    Map<String, List<Span>> wanted = new HashMap<>();
    events.forEach(
        held ->
            wanted
                .computeIfAbsent(held.group, unused -> new ArrayList<>())
                .addAll(Span.union(spansOf.apply(held))));
    return new Recomputation(rollup, wanted, snapshot.events);
  }

  private static boolean isStored(LateEvent held, Snapshot snapshot) {
    return !held.isReplayed
        || held.sideOffset < snapshot.replayedUpTo.getOrDefault(held.sidePartition, 0L);
  }
}
