package io.tidewater.jobs.audit.windows;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.report.TableFindings.Verdict;
import io.tidewater.jobs.audit.rows.RowAudit;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Span;
import io.tidewater.operators.rollup.Windows;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Checks a rollup's closed windows against a batch computation. */
public final class WindowAudit {
  private final Rollup rollup;
  private final Table table;
  private final Progress live;
  private final Span backfilled;
  private final RowKeys eventKeys;
  private final Schema columns;
  private final List<NestedField> key;
  private final List<NestedField> groupBy;
  private final boolean isSessions;
  private final BatchRollup batch;
  private final SortedGroups rows;
  private final TableFindings findings;

  /** Reads the table at once, before its snapshot can expire. */
  public WindowAudit(
      PipelineProgress progress,
      Rollup rollup,
      Table table,
      Schema eventColumns,
      ScratchDatabase scratch,
      int limit)
      throws IOException {
    Pipeline pipeline = progress.pipeline();
    this.rollup = rollup;
    this.table = table;
    this.live = progress.live();
    this.backfilled = progress.backfillAwaitingWindows().orElse(new Span(0, 0));
    this.eventKeys = new RowKeys(pipeline.target().rows(), eventColumns);
    this.columns = TableColumns.of(table, TableSetup.outputSchema(pipeline)).identified();
    this.key = RowKeys.columns(columns, rollup.key());
    this.groupBy = RowKeys.columns(columns, rollup.groupBy());
    this.isSessions = rollup.windows() instanceof Windows.Sessions;
    this.batch = new BatchRollup(rollup, eventColumns, columns, scratch);
    this.rows = scratch.newSortedGroups();
    this.findings =
        new TableFindings(
            pipeline.target().table().name(), table, List.of(Verdict.values()), limit);
    RowAudit.scan(
        table, row -> put(new RowVersion(RowVersion.Kind.STORED, RowVersion.Fate.APPLIED, row)));
  }

  /** Takes an event. The events table may be a commit ahead of the windows. */
  public void add(RowVersion event) {
    RecordOrigin origin = eventKeys.origin(event.cells());
    boolean isAhead =
        origin != null && live.topics().containsKey(origin.log().topic()) && !origin.isReadBy(live);
    batch.add(
        isAhead
            ? new RowVersion(event.kind(), RowVersion.Fate.AWAITS_WINDOWS, event.cells())
            : event);
  }

  /**
   * Compares the rows, once all events are in.
   *
   * @param isComplete whether Kafka had every event
   */
  public TableFindings finish(boolean isComplete, boolean hasErasures) {
    batch.compute(this::put);
    // Events that have left Kafka may have left the events table too: the oldest, or erased ones.
    Instant sureFrom = isComplete ? Instant.MIN : hasErasures ? Instant.MAX : batch.earliestEvent();
    rows.forEachGroup(group -> new GroupCheck(sureFrom));
    return findings;
  }

  private void put(RowVersion row) {
    SortKey order = new SortKey().bytes(BatchRollup.order(startOf(row.cells())));
    rows.put(
        BatchRollup.values(groupBy, row.cells()).toBytes(),
        order.number(row.kind() == RowVersion.Kind.STORED ? 1 : 0).toBytes(),
        row.toBytes());
  }

  private Instant startOf(TextRow row) {
    return instant(row, Rollup.WINDOW_START.name());
  }

  private Instant endOf(TextRow row) {
    return instant(row, Rollup.WINDOW_END.name());
  }

  private Instant instant(TextRow row, String column) {
    String text = row.get(RowKeys.column(columns, column));
    return text == null ? Instant.EPOCH : TextRow.instant(text);
  }

  private long eventsIn(TextRow row) {
    return Long.parseLong(
        Objects.requireNonNullElse(row.get(RowKeys.column(columns, Rollup.EVENTS.name())), "0"));
  }

  private Optional<Verdict> reasonToLeaveOut(RowVersion window) {
    Instant watermark = live.watermark();
    if (watermark == null
        || endOf(window.cells()).plus(rollup.allowedLateness()).isAfter(watermark)) {
      return Optional.of(Verdict.OPEN);
    }
    if (backfilled.start() < backfilled.end()
        && DateTimeUtil.microsFromInstant(startOf(window.cells())) < backfilled.end()
        && DateTimeUtil.microsFromInstant(endOf(window.cells())) > backfilled.start()) {
      return Optional.of(Verdict.AWAITING_REPAIR);
    }
    return window.isSettled()
        ? Optional.empty()
        : Optional.of(
            window.kind() == RowVersion.Kind.ERASED ? Verdict.ERASED : Verdict.AWAITING_REPAIR);
  }

  private List<TableFindings.Difference> differences(TextRow expected, TextRow stored) {
    return columns.columns().stream()
        .filter(column -> !column.name().equals(Rollup.REPAIR.name()))
        .filter(column -> !Objects.equals(expected.get(column), stored.get(column)))
        .map(
            column ->
                new TableFindings.Difference(
                    table.schema().findColumnName(column.fieldId()),
                    expected.get(column),
                    stored.get(column)))
        .toList();
  }

  /** Gets a group's rows by their start, each computed one just before the stored one. */
  private final class GroupCheck implements SortedGroups.Group {
    private final Instant sureFrom;
    private @Nullable TextRow expected;
    private Instant leftOutUntil = Instant.MIN;

    /** The end of the stored rows that may have events which are no longer known. */
    private Instant unknownUntil = Instant.MIN;

    GroupCheck(Instant sureFrom) {
      this.sureFrom = sureFrom;
    }

    @Override
    public void add(byte[] value) {
      RowVersion row = RowVersion.from(value);
      Instant start = startOf(row.cells());
      if (expected != null && !startOf(expected).equals(start)) {
        end();
      }
      if (row.kind() == RowVersion.Kind.STORED) {
        if (!start.isBefore(leftOutUntil)) {
          check(row.cells(), start);
        }
        return;
      }
      Optional<Verdict> reason = reasonToLeaveOut(row);
      if (reason.isPresent()) {
        findings.count(reason.get());
        // A session may have yet to absorb the rows that start inside it.
        leftOutUntil = isSessions ? endOf(row.cells()) : start.plusNanos(1);
      } else if (!start.isBefore(unknownUntil)) {
        expected = row.cells();
      }
    }

    @Override
    public void end() {
      if (expected != null) {
        findings.fault(Verdict.MISSING, expected.named(key), List.of());
        expected = null;
      }
    }

    private void check(TextRow stored, Instant start) {
      if (start.isBefore(sureFrom) && (expected == null || eventsIn(stored) > eventsIn(expected))) {
        findings.count(Verdict.NOT_COVERED);
        unknownUntil = isSessions ? endOf(stored) : unknownUntil;
      } else if (expected == null) {
        findings.fault(Verdict.EXTRA, stored.named(key), List.of());
      } else {
        findings.compared(stored.named(key), differences(expected, stored));
      }
      expected = null;
    }
  }
}
