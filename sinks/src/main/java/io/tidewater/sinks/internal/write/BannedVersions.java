package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ErasedChanges;
import io.tidewater.sinks.internal.erasure.ErasureFilter;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;

/**
 * A keyed writer's view of the erased subjects. A version that holds one acts as a delete of its
 * key. Where the table cannot remember a delete, it counts as never sent.
 */
final class BannedVersions {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final boolean remembersDeletes;
  private final Map<RowForm, Predicate<RowData>> inRows = new HashMap<>();
  private BannedSubjects bans = BannedSubjects.NONE;
  private Predicate<RowData> inIdentity = row -> false;

  BannedVersions(SinkTables tables, SinkLayout layout) {
    this.tables = tables;
    this.layout = layout;
    this.remembersDeletes =
        tables.tombstones() != null || ErasedChanges.of(tables.main(), layout) != null;
  }

  /** Takes in any erasure that the table showed when it was last refreshed. */
  void refresh() {
    BannedSubjects newest = bans.refreshed(tables, layout);
    if (newest.generation() != bans.generation()) {
      bans = newest;
      inRows.clear();
      inIdentity = bans.inRows(layout.identity());
    }
  }

  long generation() {
    return bans.generation();
  }

  ErasureFilter screen() {
    return new ErasureFilter(bans, ErasedChanges.of(tables.main(), layout));
  }

  /** Whether even a tombstone would hold a subject. The row is of {@link SinkLayout#identity}. */
  boolean isInIdentity(RowData identity) {
    return inIdentity.test(identity);
  }

  /** Such a row must not get to wait, where it would push out an older one. */
  boolean countsAsNeverSent(RowForm form, RowData row) {
    return !remembersDeletes && isIn(form, row);
  }

  BannedSubjects subjects() {
    return bans;
  }

  private boolean isIn(RowForm form, RowData row) {
    return bans.generation() > 0
        && inRows.computeIfAbsent(form, unused -> bans.inRows(form.columns())).test(row);
  }
}
