package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.files.RowGroups.Member;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.schema.SameValues;
import io.tidewater.sinks.internal.settings.HistorySettings;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * Turns each key's changes into intervals, and compares those with the stored ones. It gets both in
 * the order of time, from the instant on at which they may differ.
 */
final class IntervalBuilder implements RowGroups.Visitor {
  // The kinds of member. A stored row comes before a change of the same time.
  /** The stored row that was in force just before that instant. */
  static final int EARLIER = 0;

  static final int STORED = 1;
  static final int VALUES = 2;
  static final int SNAPSHOT = 3;
  static final int DELETE = 4;
  static final int TOMBSTONE = 5;

  private final List<Integer> tracked;
  private final List<String> trackedInExtra;
  private final Set<Integer> kept;
  private final List<String> keptInExtra;
  private final int extra;
  private final int validFrom;
  private final int validTo;
  private final int isCurrent;
  private final RecordEncoder versions;
  private final boolean deletesYield;
  private final OpenedRows opened;
  private final Consumer<Record> write;
  private final LongConsumer remove;

  private @Nullable Member open;

  /** A stored row that goes, unless the next change opens it. */
  private @Nullable Member unclaimed;

  private byte[] highest = {};

  /**
   * Stored rows are removed by their place.
   *
   * @param kept the positions of the columns whose values a change may have from an earlier one
   */
  IntervalBuilder(
      HistoryColumns columns,
      Set<Integer> kept,
      OpenedRows opened,
      Consumer<Record> write,
      LongConsumer remove) {
    this.opened = opened;
    this.deletesYield = columns.deletesYield();
    this.tracked = columns.tracked();
    this.trackedInExtra = columns.trackedInExtra();
    this.extra = columns.rows().columns().indexOf(ExtraFields.columnIn(columns.rows()));
    this.kept = kept;
    this.keptInExtra =
        extra < 0
            ? List.of()
            : kept.stream().map(position -> columns.rows().columns().get(position).name()).toList();
    this.validFrom = columns.position(HistorySettings.VALID_FROM);
    this.validTo = columns.position(HistorySettings.VALID_TO);
    this.isCurrent = columns.position(HistorySettings.IS_CURRENT);
    this.versions = new RecordEncoder(columns.rows(), columns.orderBy());
    this.write = write;
    this.remove = remove;
  }

  @Override
  public void visit(Member member) {
    if (member.kind() == EARLIER) {
      closeAt(member.row().get(validFrom));
      open = member;
    } else if (member.kind() == STORED) {
      removeUnclaimed();
      unclaimed = member;
    } else {
      take(member);
    }
  }

  @Override
  public void endOfKey() {
    closeAt(null);
    removeUnclaimed();
    highest = new byte[0];
  }

  private void take(Member change) {
    byte[] version = versions.encode(change.row());
    if (Arrays.compareUnsigned(version, highest) > 0) {
      highest = version;
    } else if (change.kind() == SNAPSHOT
        || change.kind() == TOMBSTONE
        || (change.kind() == DELETE && deletesYield)) {
      // Its time is after that of a change which the log has after it.
      return;
    }
    if (change.kind() == DELETE || change.kind() == TOMBSTONE) {
      closeAt(change.row().get(validFrom));
    } else if (open == null || differ(open.row(), change.row(), tracked, trackedInExtra)) {
      closeAt(change.row().get(validFrom));
      open = claim(change, version);
    }
  }

  /**
   * The stored row that this very change opened with the values that it has now, or else the
   * change.
   */
  private Member claim(Member change, byte[] version) {
    Member stored = unclaimed;
    if (stored == null
        || !stored.row().get(validFrom).equals(change.row().get(validFrom))
        || !Arrays.equals(versions.encode(stored.row()), version)
        || differ(stored.row(), change.row(), kept, keptInExtra)) {
      return change;
    }
    unclaimed = null;
    return stored;
  }

  private boolean differ(
      Record one, Record other, Collection<Integer> positions, List<String> inExtra) {
    for (int position : positions) {
      if (!SameValues.test(one.get(position), other.get(position))) {
        return true;
      }
    }
    return !inExtra.isEmpty() && !extraOf(one, inExtra).equals(extraOf(other, inExtra));
  }

  private Map<String, String> extraOf(Record row, List<String> names) {
    return ExtraFields.of(Objects.toString(row.get(extra), null), names);
  }

  private void closeAt(@Nullable Object end) {
    Member interval = open;
    open = null;
    if (interval == null) {
      return;
    }
    if (interval.kind() <= STORED) {
      if (Objects.equals(interval.row().get(validTo), end)) {
        return;
      }
      remove.accept(interval.place());
    }
    interval.row().set(validTo, end);
    interval.row().set(isCurrent, end == null);
    if (interval.kind() > STORED) {
      opened.add(interval.row());
    }
    write.accept(interval.row());
  }

  private void removeUnclaimed() {
    if (unclaimed != null) {
      remove.accept(unclaimed.place());
      unclaimed = null;
    }
  }
}
