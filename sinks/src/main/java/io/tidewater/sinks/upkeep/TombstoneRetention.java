package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;

/** Plans the compaction of a tombstone table, which also drops what is past its retention. */
final class TombstoneRetention {
  /**
   * Beside a stream, a file is not rewritten until some of it is overdue by this share of the
   * retention.
   */
  private static final int SLACK_DIVISOR = 4;

  private TombstoneRetention() {}

  static Compactor.Work plan(Table table, Effort effort) {
    long now = System.currentTimeMillis();
    long retention =
        Math.min(now, TombstoneTable.retention(table).map(Duration::toMillis).orElse(now));
    long cutOff = now - retention;
    long overdue =
        Math.max(0, effort == Effort.THOROUGH ? cutOff : cutOff - retention / SLACK_DIVISOR);
    Map<Long, Long> committedAt = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.summary().containsKey(Tombstones.BATCH)) {
        committedAt.put(snapshot.sequenceNumber(), snapshot.timestampMillis());
      }
    }
    ToLongFunction<DataFile> commitTime =
        file -> committedAt.getOrDefault(LiveFiles.sequence(file), 0L);
    Set<String> due =
        StoredFile.in(table, Expressions.lessThan(Tombstones.DELETED_AT, overdue * 1000)).stream()
            .filter(file -> commitTime.applyAsLong(file.file()) < overdue)
            .map(file -> file.file().location())
            .collect(Collectors.toSet());
    return new Compactor.Work(
        new RewritePlanner(table)
            .plan(
                StoredFile.in(table, Expressions.alwaysTrue()),
                effort,
                file -> due.contains(file.file().location())),
        (file, columns) -> record -> isKept(record, commitTime.applyAsLong(file), cutOff));
  }

  /**
   * A tombstone's age counts from its commit, which an outage can put long after it was written.
   */
  private static boolean isKept(Record tombstone, long committedAt, long cutOff) {
    if (!(tombstone.getField(Tombstones.DELETED_AT) instanceof OffsetDateTime written)) {
      return true;
    }
    long since = Math.max(committedAt, written.toInstant().toEpochMilli());
    tombstone.setField(Tombstones.DELETED_AT, Instant.ofEpochMilli(since).atOffset(ZoneOffset.UTC));
    return since >= cutOff;
  }
}
