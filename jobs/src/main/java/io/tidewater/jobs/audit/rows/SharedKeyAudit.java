package io.tidewater.jobs.audit.rows;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RowKeys;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.changelog.SourceTables;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.SourceRule;
import io.tidewater.sinks.SourceRule.Effect;
import io.tidewater.sinks.SourceRule.Version;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys that two source tables of a change log share, so that one overwrote the other's
 * row.
 */
final class SharedKeyAudit {
  private final @Nullable SourceRule rule;
  private final RowKeys keys;
  private final List<NestedField> key;
  private final List<NestedField> ofRule;
  private final SortedGroups changes;
  private final NavigableMap<byte[], Version> truncates = new TreeMap<>(Arrays::compareUnsigned);

  SharedKeyAudit(
      Pipeline pipeline, Table table, Schema declared, RowKeys keys, ScratchDatabase scratch) {
    this.rule = SourceTables.of(pipeline, table.properties()).orElse(null);
    this.keys = keys;
    this.key = RowKeys.columns(declared, pipeline.target().rows().key());
    this.ofRule =
        RowKeys.columns(
            declared,
            rule == null
                ? List.of()
                : Stream.concat(rule.columns().stream(), SystemColumns.TIE_BREAKERS.stream())
                    .toList());
    this.changes = scratch.newSortedGroups();
  }

  /** Takes a record. A row that may not have reached the table has harmed none. */
  void add(RowVersion record) {
    if (rule == null || (!record.deletes() && record.fate() == RowVersion.Fate.UNSURE)) {
      return;
    }
    changes.put(
        new SortKey().columns(key, record.cells()).toBytes(),
        keys.version(record.cells()),
        record.toBytes());
  }

  void addTruncate(TextRow truncate) {
    truncates.put(keys.version(truncate), version(Effect.TRUNCATE, truncate));
  }

  void report(TableFindings findings) {
    SourceRule known = rule;
    if (known != null) {
      changes.forEachGroup(unused -> new ChangesOfKey(known, findings));
    }
  }

  private Version version(Effect effect, TextRow cells) {
    Map<String, Object> values = new HashMap<>();
    for (NestedField column : ofRule) {
      String text = cells.get(column);
      if (text != null) {
        boolean isTime = column.type().typeId() == Type.TypeID.TIMESTAMP;
        values.put(column.name(), isTime ? TextRow.instant(text).toEpochMilli() : text);
      }
    }
    return new Version(effect, values);
  }

  /** Gets a key's records, oldest first, and reports the first two that the rule objects to. */
  private final class ChangesOfKey implements SortedGroups.Group {
    private final SourceRule judge;
    private final TableFindings findings;
    private TextRow latest = new TextRow(Map.of());
    private @Nullable Version previous;
    private boolean isReported;

    ChangesOfKey(SourceRule judge, TableFindings findings) {
      this.judge = judge;
      this.findings = findings;
    }

    @Override
    public void add(byte[] value) {
      RowVersion record = RowVersion.from(value);
      meetTruncateBelow(keys.version(record.cells()));
      latest = record.cells();
      meet(version(record.deletes() ? Effect.DELETE : Effect.ROW, latest));
    }

    @Override
    public void end() {
      meetTruncateBelow(null);
    }

    private void meetTruncateBelow(byte @Nullable [] next) {
      Map.Entry<byte[], Version> truncate =
          previous == null ? null : truncates.higherEntry(keys.version(latest));
      if (truncate != null
          && (next == null || Arrays.compareUnsigned(truncate.getKey(), next) < 0)) {
        meet(truncate.getValue());
      }
    }

    private void meet(Version next) {
      if (previous != null && !isReported) {
        judge.objection(previous, next).ifPresent(this::report);
      }
      previous = next;
    }

    private void report(String objection) {
      isReported = true;
      findings.refused(latest.named(key), objection);
    }
  }
}
