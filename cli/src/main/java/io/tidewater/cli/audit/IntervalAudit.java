package io.tidewater.cli.audit;

import io.tidewater.cli.audit.Findings.Verdict;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Checks a history against a batch computation over its changes, which {@link RowAudit} checks. */
final class IntervalAudit {
  private final Table history;
  private final Table changes;
  private final Schema intervals;

  /** The history's id for each of the changes' fields that it has. */
  private final Map<Integer, Integer> ids = new TreeMap<>();

  private final List<NestedField> key;
  private final List<NestedField> described;
  private final Set<Integer> tracked = new HashSet<>();
  private final Set<String> trackedInExtra = new HashSet<>();
  private final @Nullable NestedField extra;
  private final NestedField kind;
  private final NestedField validFrom;
  private final NestedField validTo;
  private final NestedField isCurrent;
  private final RowKeys changeKeys;
  private final boolean deletesYield;
  private final Shelf entries;
  private final Findings findings;

  IntervalAudit(
      Pipeline pipeline,
      HistoryKind kind,
      Table history,
      Table changes,
      Scratch scratch,
      int limit) {
    this.history = history;
    this.changes = changes;
    this.intervals = TableColumns.of(history, TableSetup.outputSchema(pipeline)).known();
    Schema source = TableColumns.of(changes, TableSetup.rowSchema(pipeline)).known();
    this.key = RowKeys.columns(intervals, pipeline.target().rows().key());
    this.described = RowKeys.columns(intervals, TableSetup.outputKey(pipeline));
    this.extra =
        pipeline.target().infersTypes() ? source.findField(SystemColumns.EXTRA.name()) : null;
    this.kind = RowKeys.column(source, History.CHANGE);
    this.validFrom = RowKeys.column(intervals, History.VALID_FROM);
    this.validTo = RowKeys.column(intervals, History.VALID_TO);
    this.isCurrent = RowKeys.column(intervals, History.IS_CURRENT);
    this.changeKeys = new RowKeys(pipeline.target().rows(), source);
    this.deletesYield = IntervalColumns.deletesYield(pipeline.target().rows());
    this.entries = scratch.newShelf();
    this.findings = new Findings(pipeline.target().table().name(), history, Verdict.OF_ROWS, limit);

    TypeUtil.indexNameById(source.asStruct())
        .forEach(
            (id, name) -> {
              NestedField same =
                  intervals.findField(name.equals(History.CHANGED_AT) ? History.VALID_FROM : name);
              if (same != null) {
                ids.put(id, same.fieldId());
              }
            });
    List<String> track = kind.track();
    List<String> untracked = IntervalColumns.untracked(pipeline.target().rows());
    source.columns().stream()
        .filter(
            column ->
                track.isEmpty()
                    ? !untracked.contains(column.name())
                    : track.contains(column.name()))
        .forEach(
            column -> {
              tracked.addAll(TypeUtil.indexById(Types.StructType.of(column)).keySet());
              trackedInExtra.add(column.name());
            });
  }

  private boolean differInExtra(Cells one, Cells other) {
    return extra != null
        && !Extra.of(trackedInExtra, one.get(extra))
            .equals(Extra.of(trackedInExtra, other.get(extra)));
  }

  /**
   * The changes as the history last saw them; they are ahead while it is held back, or about to
   * commit.
   */
  static Table changesOf(Table history, Table changes) {
    OptionalLong source = History.sourceOf(history);
    if (source.isPresent() && changes.snapshot(source.getAsLong()) != null) {
      return TableScans.asOf(changes, source.getAsLong());
    }
    if (!TableProgress.of(history, TableProgress.LIVE)
        .batch()
        .equals(TableProgress.of(changes, TableProgress.LIVE).batch())) {
      throw CommandException.failed(
          "The history is behind its changes, and the snapshot of those that it shows is gone. Run or publish the pipeline first.");
    }
    return changes;
  }

  Findings run() throws IOException {
    RowAudit.scan(
        changes,
        change -> put(inHistory(change), new Entry(Entry.Kind.ROW, Entry.Fate.APPLIED, change)));
    RowAudit.scan(history, row -> put(row, new Entry(Entry.Kind.STORED, Entry.Fate.APPLIED, row)));
    entries.forEachGroup(group -> new KeyHistory());
    return findings;
  }

  /** A stored row comes just after the change that should have opened it. */
  private void put(Cells asInterval, Entry entry) {
    entries.put(
        new Sortable().columns(key, asInterval).toBytes(),
        new Sortable()
            .columns(List.of(validFrom), asInterval)
            .number(entry.kind() == Entry.Kind.STORED ? 1 : 0)
            .toBytes(),
        entry.toBytes());
  }

  private Cells inHistory(Cells change) {
    Map<Integer, String> texts = new HashMap<>();
    change
        .texts()
        .forEach(
            (id, text) -> {
              if (ids.containsKey(id)) {
                texts.put(ids.get(id), text);
              }
            });
    return new Cells(texts);
  }

  private final class KeyHistory implements Shelf.Group {
    /** The change that opened the interval in hand, and the row that the table has for it. */
    private @Nullable Cells opener;

    private @Nullable Cells stored;
    private byte[] highest = {};

    @Override
    public void add(byte[] value) {
      Entry entry = Entry.from(value);
      if (entry.kind() != Entry.Kind.STORED) {
        take(entry.cells());
      } else if (opener != null
          && stored == null
          && Objects.equals(inHistory(opener).get(validFrom), entry.cells().get(validFrom))) {
        stored = entry.cells();
      } else {
        findings.fault(Verdict.EXTRA, entry.cells().named(described), List.of());
      }
    }

    @Override
    public void end() {
      closeAt(null);
    }

    private void take(Cells change) {
      byte[] version = changeKeys.version(change);
      boolean isOvertaken = Arrays.compareUnsigned(version, highest) < 0;
      highest = isOvertaken ? highest : version;
      boolean isTombstone = History.TOMBSTONE.equals(change.get(kind));
      boolean isDelete = isTombstone || History.DELETE.equals(change.get(kind));
      if (isOvertaken
          && (isDelete ? deletesYield || isTombstone : History.SNAPSHOT.equals(change.get(kind)))) {
        return;
      }
      Cells open = opener;
      if (isDelete
          || open == null
          || differInExtra(open, change)
          || tracked.stream()
              .anyMatch(id -> !Objects.equals(open.texts().get(id), change.texts().get(id)))) {
        closeAt(inHistory(change).get(validFrom));
        opener = isDelete ? null : change;
      }
    }

    private void closeAt(@Nullable String end) {
      if (opener == null) {
        return;
      }
      Cells expected = inHistory(opener);
      Cells found = stored;
      opener = null;
      stored = null;
      if (found == null) {
        findings.fault(Verdict.MISSING, expected.named(described), List.of());
        return;
      }
      expected.texts().compute(validTo.fieldId(), (id, absent) -> end);
      expected.texts().put(isCurrent.fieldId(), Boolean.toString(end == null));
      findings.compared(
          found.named(described),
          Stream.concat(ids.values().stream(), Stream.of(validTo.fieldId(), isCurrent.fieldId()))
              .filter(id -> !Objects.equals(expected.texts().get(id), found.texts().get(id)))
              .map(
                  id ->
                      new Findings.Difference(
                          history.schema().findColumnName(id),
                          expected.texts().get(id),
                          found.texts().get(id)))
              .toList());
    }
  }
}
