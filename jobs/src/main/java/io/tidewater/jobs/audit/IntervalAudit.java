package io.tidewater.jobs.audit;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.report.TableFindings.Verdict;
import io.tidewater.jobs.audit.rows.RowAudit;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.ExtraColumnText;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.VersionsColumn;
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
  private final WholeChanges changes;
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
  private final SortedGroups entries;
  private final TableFindings findings;

  IntervalAudit(
      Pipeline pipeline,
      HistoryKind kind,
      Table history,
      Table changes,
      ScratchDatabase scratch,
      int limit) {
    this.history = history;

    this.intervals = TableColumns.of(history, TableSetup.outputSchema(pipeline)).known();
    Schema source =
        VersionsColumn.without(TableColumns.of(changes, TableSetup.rowSchema(pipeline)).known());
    this.changes = new WholeChanges(changes, source, pipeline.target().rows(), scratch);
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
    this.entries = scratch.newSortedGroups();
    this.findings =
        new TableFindings(pipeline.target().table().name(), history, Verdict.OF_ROWS, limit);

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

  /** Takes the history's field id. */
  private boolean isSame(int id, @Nullable String expected, @Nullable String found) {
    return Objects.equals(expected, found)
        || (SystemColumns.EXTRA.name().equals(intervals.findColumnName(id))
            && ExtraColumnText.fields(expected).equals(ExtraColumnText.fields(found)));
  }

  private boolean differInExtra(TextRow one, TextRow other) {
    return extra != null
        && !ExtraColumnText.of(trackedInExtra, one.get(extra))
            .equals(ExtraColumnText.of(trackedInExtra, other.get(extra)));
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
      throw new RefusedException(
          "The history is behind its changes, and the snapshot of those that it shows is gone. Run or publish the pipeline first.");
    }
    return changes;
  }

  TableFindings run() throws IOException {
    changes.forEach(
        change ->
            put(
                inHistory(change),
                new RowVersion(RowVersion.Kind.ROW, RowVersion.Fate.APPLIED, change)));
    RowAudit.scan(
        history,
        row -> put(row, new RowVersion(RowVersion.Kind.STORED, RowVersion.Fate.APPLIED, row)));
    entries.forEachGroup(group -> new KeyHistory());
    return findings;
  }

  /** A stored row comes just after the change that should have opened it. */
  private void put(TextRow asInterval, RowVersion entry) {
    entries.put(
        new SortKey().columns(key, asInterval).toBytes(),
        new SortKey()
            .columns(List.of(validFrom), asInterval)
            .number(entry.kind() == RowVersion.Kind.STORED ? 1 : 0)
            .toBytes(),
        entry.toBytes());
  }

  private TextRow inHistory(TextRow change) {
    Map<Integer, String> texts = new HashMap<>();
    change
        .texts()
        .forEach(
            (id, text) -> {
              if (ids.containsKey(id)) {
                texts.put(ids.get(id), text);
              }
            });
    return new TextRow(texts);
  }

  private final class KeyHistory implements SortedGroups.Group {
    /** The change that opened the interval in hand, and the row that the table has for it. */
    private @Nullable TextRow opener;

    private @Nullable TextRow stored;
    private byte[] highest = {};

    @Override
    public void add(byte[] value) {
      RowVersion entry = RowVersion.from(value);
      if (entry.kind() != RowVersion.Kind.STORED) {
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

    private void take(TextRow change) {
      byte[] version = changeKeys.version(change);
      boolean isOvertaken = Arrays.compareUnsigned(version, highest) < 0;
      highest = isOvertaken ? highest : version;
      boolean isTombstone = History.TOMBSTONE.equals(change.get(kind));
      boolean isDelete = isTombstone || History.DELETE.equals(change.get(kind));
      if (isOvertaken
          && (isDelete ? deletesYield || isTombstone : History.SNAPSHOT.equals(change.get(kind)))) {
        return;
      }
      TextRow open = opener;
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
      TextRow expected = inHistory(opener);
      TextRow found = stored;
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
              .filter(id -> !isSame(id, expected.texts().get(id), found.texts().get(id)))
              .map(
                  id ->
                      new TableFindings.Difference(
                          history.schema().findColumnName(id),
                          expected.texts().get(id),
                          found.texts().get(id)))
              .toList());
    }
  }
}
