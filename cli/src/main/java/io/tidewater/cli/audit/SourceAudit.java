package io.tidewater.cli.audit;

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

/** Finds the keys at which one source table's change has touched another's row. */
final class SourceAudit {
  private final @Nullable SourceRule rule;
  private final RowKeys keys;
  private final List<NestedField> key;
  private final List<NestedField> ofRule;
  private final Shelf changes;
  private final NavigableMap<byte[], Version> truncates = new TreeMap<>(Arrays::compareUnsigned);

  SourceAudit(Pipeline pipeline, Table table, Schema declared, RowKeys keys, Scratch scratch) {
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
    this.changes = scratch.newShelf();
  }

  /** Takes a record. A row that may not have reached the table has harmed none. */
  void add(Entry record) {
    if (rule == null || (!record.deletes() && record.fate() == Entry.Fate.UNSURE)) {
      return;
    }
    changes.put(
        new Sortable().columns(key, record.cells()).toBytes(),
        keys.version(record.cells()),
        record.toBytes());
  }

  void addTruncate(Cells truncate) {
    truncates.put(keys.version(truncate), version(Effect.TRUNCATE, truncate));
  }

  void report(Findings findings) {
    SourceRule known = rule;
    if (known != null) {
      changes.forEachGroup(unused -> new ChangesOfKey(known, findings));
    }
  }

  private Version version(Effect effect, Cells cells) {
    Map<String, Object> values = new HashMap<>();
    for (NestedField column : ofRule) {
      String text = cells.get(column);
      if (text != null) {
        boolean isTime = column.type().typeId() == Type.TypeID.TIMESTAMP;
        values.put(column.name(), isTime ? Cells.instant(text).toEpochMilli() : text);
      }
    }
    return new Version(effect, values);
  }

  /** Gets a key's records, oldest first, and reports the first two that the rule objects to. */
  private final class ChangesOfKey implements Shelf.Group {
    private final SourceRule judge;
    private final Findings findings;
    private Cells latest = new Cells(Map.of());
    private @Nullable Version previous;
    private boolean isReported;

    ChangesOfKey(SourceRule judge, Findings findings) {
      this.judge = judge;
      this.findings = findings;
    }

    @Override
    public void add(byte[] value) {
      Entry record = Entry.from(value);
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
