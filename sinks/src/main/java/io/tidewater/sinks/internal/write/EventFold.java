package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.merge.MergeRule;
import io.tidewater.sinks.internal.merge.MergedColumns;
import io.tidewater.sinks.internal.merge.SubjectsInRows;
import io.tidewater.sinks.internal.merge.VersionedRow;
import io.tidewater.sinks.internal.merge.VersionedRows;
import io.tidewater.sinks.internal.write.PendingMerges.Kind;
import io.tidewater.sinks.internal.write.PendingMerges.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Merges one key's waiting events into its row, and sets aside the patches that find no value. */
final class EventFold {
  private record Patch(VersionedRow row, int number, PatchSender sender) {}

  private final PendingMerges pending;
  private final MergedColumns columns;
  private final MergeRule rule;
  private final VersionedRows rows;
  private final SubjectsInRows subjects;
  private final WriterAttempt attempt;
  private final Tombstoner tombstones;
  private final IdentityHashMap<Shape, boolean[]> carried = new IdentityHashMap<>();
  private final List<PatchSender> rejected = new ArrayList<>();

  /** Writes the tombstone for a version that holds an erased subject, if the table keeps any. */
  interface Tombstoner {
    void erase(BufferedRow version);
  }

  EventFold(
      PendingMerges pending,
      MergedColumns columns,
      VersionedRows rows,
      BannedSubjects bans,
      WriterAttempt attempt,
      Tombstoner tombstones) {
    this.pending = pending;
    this.columns = columns;
    this.rule = new MergeRule(columns);
    this.rows = rows;
    this.subjects = new SubjectsInRows(bans, columns, rows);
    this.attempt = attempt;
    this.tombstones = tombstones;
  }

  /**
   * The row that replaces the stored one; null if there is nothing to write.
   *
   * @param last the number of the key's last event
   */
  @Nullable VersionedRow apply(byte[] key, int last, @Nullable VersionedRow stored) {
    VersionedRow row = stored == null || erases(key, stored) ? null : stored;
    List<Patch> patches = new ArrayList<>();
    boolean hasDouble = false;
    for (int number : pending.upTo(last)) {
      Shape shape = pending.shape(number);
      VersionedRow event = shape.kind == Kind.DELETE ? null : event(number, shape);
      hasDouble |= shape.kind == Kind.DOUBLE;
      if (event != null && !erases(key, event)) {
        PatchSender sender = pending.sender(number);
        if (sender == null) {
          row = rule.merge(row, event);
        } else {
          patches.add(new Patch(event, number, sender));
        }
      }
    }
    byte[] deletedAt = attempt.deletedUpTo(key);
    row = rule.afterDelete(row, deletedAt);
    if (!patches.isEmpty()) {
      patches.removeIf(patch -> !patch.row.isNewerThan(deletedAt));
      row = patched(row, patches);
    }
    if (row != null
        && subjects.mayOwn(row)
        && attempt.stored().isErasure(attempt.index().lastTombstone(key))) {
      if (stored != null) {
        erase(key, stored);
      }
      return null;
    }
    return !hasDouble && row != null && row.equals(stored) ? null : row;
  }

  /** Call it once all rows are written, since a flush that fails is done again. */
  void rejectPatches() {
    rejected.forEach(PatchSender::reject);
    rejected.clear();
    carried.clear();
  }

  private VersionedRow event(int number, Shape shape) {
    RowData row = shape.form.convert(pending.events().row(number), columns.form());
    byte[] version = pending.events().version(number);
    return shape.kind == Kind.DOUBLE || shape.kind == Kind.WITH_VERSIONS
        ? rows.ofStored(row, version, shape.kind == Kind.DOUBLE)
        : rows.ofEvent(
            row,
            version,
            carried.computeIfAbsent(shape, unused -> rows.carriedBy(shape.form, shape.lacking)));
  }

  private boolean erases(byte[] key, VersionedRow version) {
    boolean isSubject = subjects.areNamedBy(version);
    if (isSubject) {
      erase(key, version);
    }
    return isSubject;
  }

  private void erase(byte[] key, VersionedRow version) {
    tombstones.erase(
        new BufferedRow(key, version.version(), rows.toStored(version), columns.form()));
  }

  /** The patches after a rejected one go with it, as they may lack a value that it has. */
  private @Nullable VersionedRow patched(@Nullable VersionedRow start, List<Patch> patches) {
    patches.sort((one, other) -> Arrays.compareUnsigned(one.row.version(), other.row.version()));
    VersionedRow row = start;
    int applied = 0;
    for (Patch patch : patches) {
      if (row == null
          || (patch.row.isNewerThan(row.version())
              && !pending.isCompletedBy(patch.number, patch.row, row, columns, rows))) {
        break;
      }
      row = rule.merge(row, patch.row);
      applied++;
    }
    patches.subList(applied, patches.size()).forEach(patch -> rejected.add(patch.sender));
    return row;
  }
}
