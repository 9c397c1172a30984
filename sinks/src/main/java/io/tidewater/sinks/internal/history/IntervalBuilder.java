package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.files.RowGroups;
import io.tidewater.sinks.internal.files.RowGroups.Member;
import io.tidewater.sinks.internal.index.RecordEncoder;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.schema.SameValues;
import io.tidewater.sinks.internal.settings.HistorySettings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** Stored rows are removed by their place. */
  IntervalBuilder(
      HistoryColumns columns, OpenedRows opened, Consumer<Record> write, LongConsumer remove) {
    this.opened = opened;
    this.deletesYield = columns.deletesYield();
    this.tracked = columns.tracked();
    this.trackedInExtra = columns.trackedInExtra();
    this.extra = columns.rows().columns().indexOf(ExtraFields.columnIn(columns.rows()));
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
    } else if (open == null || differ(open.row(), change.row())) {
      closeAt(change.row().get(validFrom));
      open = claim(change, version);
    }
  }

  /** The stored row that this very change opened, or else the change. */
  private Member claim(Member change, byte[] version) {
    Member stored = unclaimed;
    if (stored == null
        || !stored.row().get(validFrom).equals(change.row().get(validFrom))
        || !Arrays.equals(versions.encode(stored.row()), version)) {
      return change;
    }
    unclaimed = null;
    return stored;
  }

  private boolean differ(Record one, Record other) {
    for (int position : tracked) {
      if (!SameValues.test(one.get(position), other.get(position))) {
        return true;
      }
    }
    return !trackedInExtra.isEmpty() && !keptOf(one).equals(keptOf(other));
  }

  private Map<String, String> keptOf(Record row) {
    return ExtraFields.of(Objects.toString(row.get(extra), null), trackedInExtra);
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
