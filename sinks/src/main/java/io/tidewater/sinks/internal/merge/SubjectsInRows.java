package io.tidewater.sinks.internal.merge;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells which of the rows that are merged belong to an erased subject. For use by one thread. */
public final class SubjectsInRows {
  private final VersionedRows rows;
  private final @Nullable Predicate<RowData> isSubject;
  private final int[] naming;

  public SubjectsInRows(BannedSubjects bans, MergedColumns columns, VersionedRows rows) {
    this.rows = rows;
    this.isSubject = bans.fieldIds().isEmpty() ? null : bans.inRows(columns.form().columns());
    this.naming =
        IntStream.range(0, columns.isPartial() && isSubject != null ? columns.size() : 0)
            .filter(
                i ->
                    !Collections.disjoint(
                        bans.fieldIds(),
                        TypeUtil.indexById(Types.StructType.of(columns.get(i))).keySet()))
            .toArray();
  }

  /** Such a row counts as a delete at its version, so that none of its values outlives it. */
  public boolean areNamedBy(VersionedRow row) {
    return isSubject != null && isSubject.test(rows.toStored(row));
  }

  /**
   * Whether a partial row does not say whose it is. If its key's last delete was an erasure, it is
   * still that subject's.
   */
  public boolean mayOwn(VersionedRow row) {
    return naming.length > 0 && Arrays.stream(naming).noneMatch(row::carries);
  }
}
