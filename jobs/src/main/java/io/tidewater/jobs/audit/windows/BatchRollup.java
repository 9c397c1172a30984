package io.tidewater.jobs.audit.windows;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.audit.windows.WindowGrid.Window;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Computes a rollup's rows from all its events, each window from scratch. */
final class BatchRollup {
  private final Rollup rollup;
  private final Schema eventColumns;
  private final Schema resultColumns;
  private final NestedField time;
  private final List<NestedField> groupBy;
  private final List<NestedField> dedupeBy;
  private final List<NestedField> kafkaOrder;
  private final @Nullable WindowGrid grid;
  private final SortedGroups copies;
  private final SortedGroups events;
  private final SortedGroups distinct;
  private Instant earliest = Instant.MAX;

  BatchRollup(Rollup rollup, Schema eventColumns, Schema resultColumns, ScratchDatabase scratch) {
    this.rollup = rollup;
    this.eventColumns = eventColumns;
    this.resultColumns = resultColumns;
    this.time = RowKeys.column(eventColumns, rollup.eventTime());
    this.groupBy = RowKeys.columns(eventColumns, rollup.groupBy());
    this.dedupeBy = RowKeys.columns(eventColumns, rollup.copiesBy());
    this.kafkaOrder = RowKeys.columns(eventColumns, SystemColumns.TIE_BREAKERS);
    this.grid = rollup.windows() instanceof Windows.Fixed fixed ? new WindowGrid(fixed) : null;
    this.copies = scratch.newSortedGroups();
    this.events = scratch.newSortedGroups();
    this.distinct = scratch.newSortedGroups();
  }

  void add(RowVersion event) {
    TextRow cells = event.cells();
    if (cells.get(time) == null) {
      return;
    }
    Instant at = timeOf(cells);
    earliest = at.isBefore(earliest) ? at : earliest;
    // Without dedupe-by, only a change's id shows a copy, and some events have none.
    boolean isUnique =
        rollup.dedupeBy().isEmpty() && dedupeBy.stream().allMatch(id -> cells.get(id) == null);
    if (isUnique || !event.isSettled()) {
      keep(event);
    } else {
      copies.put(
          values(groupBy, cells)
              .bytes(values(dedupeBy, cells).toBytes())
              .bytes(grid == null ? order(at) : SortKey.of(grid.sliceOf(at)))
              .toBytes(),
          new SortKey().bytes(order(at)).columns(kafkaOrder, cells).toBytes(),
          event.toBytes());
    }
  }

  Instant earliestEvent() {
    return earliest;
  }

  /** Passes on each window's row, marked as its least settled event is. */
  void compute(Consumer<RowVersion> rows) {
    copies.forEachGroup(identity -> new LastCopy());
    events.forEachGroup(group -> new WindowsOfGroup(group, rows));
  }

  /** Never empty, though there may be no columns. */
  static SortKey values(List<NestedField> columns, TextRow row) {
    SortKey values = new SortKey().number(columns.size());
    for (NestedField column : columns) {
      String text = row.get(column);
      values.value(
          column.type(),
          text == null ? null : WindowAggregate.withoutNegativeZero(column.type(), text));
    }
    return values;
  }

  static byte[] order(Instant at) {
    return new SortKey().number(at.getEpochSecond()).number(at.getNano()).toBytes();
  }

  private void keep(RowVersion event) {
    events.put(
        values(groupBy, event.cells()).toBytes(), order(timeOf(event.cells())), event.toBytes());
  }

  private Instant timeOf(TextRow event) {
    return TextRow.instant(Objects.requireNonNull(event.get(time))).truncatedTo(ChronoUnit.MICROS);
  }

  private RowVersion rowOf(byte[] group, Window window, TextRow anyEvent) {
    distinct.clear();
    List<WindowAggregate> totals =
        rollup.aggregates().stream()
            .map(each -> new WindowAggregate(each, eventColumns, resultColumns, distinct))
            .toList();
    Set<RowVersion.Kind> unsettled = EnumSet.noneOf(RowVersion.Kind.class);
    AtomicLong count = new AtomicLong();
    events.forRange(
        group,
        order(window.start()),
        order(window.end()),
        bytes -> {
          RowVersion event = RowVersion.from(bytes);
          count.incrementAndGet();
          totals.forEach(total -> total.add(event.cells()));
          if (!event.isSettled()) {
            unsettled.add(event.kind());
          }
        });
    Map<Integer, String> row = new HashMap<>();
    set(row, Rollup.WINDOW_START.name(), window.start().toString());
    set(row, Rollup.WINDOW_END.name(), window.end().toString());
    set(row, Rollup.EVENTS.name(), count.toString());
    for (NestedField column : groupBy) {
      String text = anyEvent.get(column);
      set(
          row,
          column.name(),
          text == null ? null : WindowAggregate.withoutNegativeZero(column.type(), text));
    }
    totals.forEach(total -> set(row, total.output().name(), total.result()));
    String overflow =
        totals.stream()
            .filter(WindowAggregate::overflows)
            .map(total -> total.output().name())
            .collect(joining(","));
    set(row, Rollup.OVERFLOW.name(), overflow.isEmpty() ? null : overflow);
    return new RowVersion(
        unsettled.contains(RowVersion.Kind.ERASED) ? RowVersion.Kind.ERASED : RowVersion.Kind.ROW,
        unsettled.isEmpty() ? RowVersion.Fate.APPLIED : RowVersion.Fate.AWAITS_WINDOWS,
        new TextRow(row));
  }

  private void set(Map<Integer, String> row, String column, @Nullable String text) {
    if (text != null) {
      row.put(RowKeys.column(resultColumns, column).fieldId(), text);
    }
  }

  private final class LastCopy implements SortedGroups.Group {
    private byte[] last = {};

    @Override
    public void add(byte[] copy) {
      last = copy;
    }

    @Override
    public void end() {
      keep(RowVersion.from(last));
    }
  }

  /** Finds the windows that a group's events, in order of time, fall into. */
  private final class WindowsOfGroup implements SortedGroups.Group {
    private final byte[] group;
    private final Consumer<RowVersion> rows;
    private TextRow event = new TextRow(Map.of());
    private Instant lastStart = Instant.MIN;
    private @Nullable Window session;

    WindowsOfGroup(byte[] group, Consumer<RowVersion> rows) {
      this.group = group;
      this.rows = rows;
    }

    @Override
    public void add(byte[] value) {
      event = RowVersion.from(value).cells();
      Instant at = timeOf(event);
      if (grid != null) {
        List<Window> unseen = grid.holding(at, lastStart);
        unseen.forEach(window -> rows.accept(rowOf(group, window, event)));
        lastStart = unseen.isEmpty() ? lastStart : unseen.get(0).start();
        return;
      }
      if (session != null && !at.isBefore(session.end())) {
        end();
      }
      session =
          new Window(
              session == null ? at : session.start(),
              at.plus(((Windows.Sessions) rollup.windows()).gap()));
    }

    @Override
    public void end() {
      if (session != null) {
        rows.accept(rowOf(group, session, event));
        session = null;
      }
    }
  }
}
