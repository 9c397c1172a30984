package io.tidewater.jobs.rollup;

import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.table.RecordedRollup;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.LostEventsGuard;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Span;
import io.tidewater.operators.rollup.TimeRangeReader;
import io.tidewater.operators.rollup.WindowRepair;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;

/** A rollup's two tables, and how its operators read them back. */
public record RollupTables(
    Rollup rollup, TableRef results, Schema resultColumns, TableRef events, Schema eventColumns)
    implements Serializable {

  /** Iceberg evaluates a filter recursively. More spans are joined with their neighbours. */
  private static final int MAX_TERMS = 64;

  /**
   * In microseconds. Beyond these, a bound is left out: it rules out nothing, and could overflow.
   */
  private static final long END_OF_NANOS = Long.MAX_VALUE / 1000;

  private static final long END_OF_YEARS = 300_000_000_000_000_000L;

  private record Events(TimeRangeReader rows, boolean hasErasures) implements TimeRangeReader {
    @Override
    public void scan(List<Span> spans, Consumer<RowData> consumer) {
      rows.scan(spans, consumer);
    }
  }

  public static RollupTables of(PreparedTables tables, Rollup rollup) {
    return new RollupTables(
        rollup,
        tables.output(),
        TableSetup.outputSchema(tables.pipeline()),
        tables.rows(),
        tables.rowColumns());
  }

  /** Refuses the live job's start if the results have offsets that the events lack. */
  public void requireEventsToCover(Progress ofEvents, Progress ofResults) {
    if (!ofEvents.covers(ofResults)) {
      throw new SuppressRestartsException(
          new TableConflictException(
              "Table %s is behind table %s, so it was rolled back or made again. Roll %2$s back at least as far, or drop it to have it rebuilt. Then start without Flink state (--from-table)."
                  .formatted(events, results)));
    }
  }

  TimeRangeReader eventsIn(Table table) {
    List<String> columns =
        Stream.concat(rollup.columnsUsed().stream(), SystemColumns.TIE_BREAKERS.stream()).toList();
    TableScans scans = new TableScans(table, eventColumns, columns);
    String time = rollup.eventTime();
    String stored = nameIn(table, eventColumns, time);
    boolean inNanos =
        eventColumns.asStruct().field(time).type().typeId() == Type.TypeID.TIMESTAMP_NANO;
    int position = eventColumns.columns().indexOf(eventColumns.asStruct().field(time));
    return (spans, consumer) ->
        scans.scan(
            within(stored, stored, spans, inNanos ? END_OF_NANOS : END_OF_YEARS),
            row -> {
              // Only another engine can have written an event without a time, and it is in no
              // window.
              if (!row.isNullAt(position)) {
                consumer.accept(row);
              }
            });
  }

  TimeRangeReader resultsIn(Table table) {
    TableScans scans =
        new TableScans(
            table,
            resultColumns,
            Stream.concat(
                    rollup.key().stream(),
                    Stream.of(Rollup.WINDOW_END, Rollup.REPAIR, Rollup.EVENTS).map(Column::name))
                .toList());
    String stored = nameIn(table, resultColumns, Rollup.WINDOW_START.name());
    String end = nameIn(table, resultColumns, Rollup.WINDOW_END.name());
    return (spans, consumer) -> scans.scan(within(stored, end, spans, END_OF_YEARS), consumer);
  }

  /** Both tables as they are. Load the results first, so that the events are no older. */
  public WindowRepair.Snapshot snapshotOf(
      Table resultsTable, Table eventsTable, Map<Integer, Long> replayedUpTo) {
    if (!RecordedRollup.redefined(rollup, resultsTable.properties()).isEmpty()) {
      throw new TableConflictException(
          "Table %s has been restated with other aggregates, and this job would undo that. Start it with the new pipeline file."
              .formatted(results));
    }
    Snapshot newest = eventsTable.currentSnapshot();
    return new WindowRepair.Snapshot(
        ResumePoints.watermarkOf(TableProgress.of(resultsTable, ProgressKeys.LIVE)),
        resultsIn(resultsTable),
        // An erasure by a column of the group takes its windows too, and counts in both tables.
        new Events(
            eventsIn(eventsTable),
            ErasedSubjects.erasuresOf(eventsTable) > ErasedSubjects.erasuresOf(resultsTable)),
        newest == null ? 0 : newest.sequenceNumber(),
        replayedUpTo);
  }

  /** What rows that were recomputed from these tables must pass on their way to the sink. */
  public WindowGuard guard(
      Table resultsTable, Table eventsTable, OnHarm onHarm, Consumer<RowData> out) {
    return onHarm == OnHarm.GO_AHEAD
        ? WindowGuard.open(out)
        : WindowGuard.of(
            new LostEventsGuard(
                rollup,
                snapshotOf(resultsTable, eventsTable, Map.of()),
                EventsHistory.sinceLastRemoval(resultsTable, eventsTable, this::eventsIn),
                out));
  }

  /** Another engine may have renamed the column. */
  private static String nameIn(Table table, Schema columns, String name) {
    int id = TableColumns.of(table, columns).known().asStruct().field(name).fieldId();
    return table.schema().findColumnName(id);
  }

  /** The rows whose times, from the first column to the last, may meet one of the spans. */
  private static Expression within(
      String firstColumn, String lastColumn, List<Span> spans, long end) {
    Expression any = Expressions.alwaysFalse();
    int perTerm = Math.max(1, (spans.size() + MAX_TERMS - 1) / MAX_TERMS);
    for (int first = 0; first < spans.size(); first += perTerm) {
      long from = spans.get(first).start();
      long to = spans.get(Math.min(spans.size(), first + perTerm) - 1).end();
      any =
          Expressions.or(
              any,
              Expressions.and(
                  from > -end && from < end
                      ? Expressions.greaterThanOrEqual(lastColumn, from)
                      : Expressions.alwaysTrue(),
                  to > -end && to < end
                      ? Expressions.lessThan(firstColumn, to)
                      : Expressions.alwaysTrue()));
    }
    return any;
  }
}
