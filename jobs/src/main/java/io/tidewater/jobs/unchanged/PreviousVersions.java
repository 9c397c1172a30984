package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps a reader's {@link LargeValues}: from the table and the side topics at first, and then from
 * the records that it reads. For use by one thread.
 */
final class PreviousVersions {
  private final ChangeTopics topics;
  private final ChangeOutliner outlines;
  private final ToastEstimate outOfLine;
  private final SuspectNulls suspects;
  private final KeyDecoder keys;
  private final LargeValues values = new LargeValues();
  private Map<String, TopicPosition> loadedUpTo = Map.of();
  private final Set<TopicPartition> caughtUp = new HashSet<>();

  PreviousVersions(ChangeTopics topics, SuspectNulls suspects, Schema declared) {
    this.topics = topics;
    this.outlines = new ChangeOutliner(topics);
    this.outOfLine = new ToastEstimate(topics, outlines);
    this.suspects = suspects;
    this.keys = new KeyDecoder(topics, declared);
  }

  /** Reads the watched columns of the table, and its others only if their sizes could matter. */
  void load(Table table, StoredRowReader stored, LogReader log) throws UnavailableException {
    loadedUpTo = TableProgress.of(table, TableProgress.LIVE).topics();
    Predicate<NestedField> narrow =
        column -> outOfLine.isWatched(column) || topics.isKey(column.name());
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    stored.scan(
        table,
        narrow,
        Expressions.alwaysTrue(),
        row -> {
          values.see(keyOf(row));
          outOfLine.candidates(row).values().forEach(sizes::accept);
        });
    // A small version is kept only once its key has a large one, so what has both is read twice.
    addSetAside(log);
    int passes = sizes.getCount() == 0 && values.hasNoLargeValue() ? 0 : topics.isMirror() ? 1 : 2;
    for (int pass = 0; pass < passes; pass++) {
      stored.scan(
          table,
          sizes.getMin() > ToastEstimate.ROW_BYTES ? narrow : column -> true,
          Expressions.alwaysTrue(),
          row -> values.add(keyOf(row), row.place(), outOfLine.fieldsOf(row)));
    }
    if (passes > 0) {
      addSetAside(log);
    }
  }

  /** Whether the live job had read the record when the table was loaded. */
  boolean isLoadedPast(KafkaRecord record) {
    return loadedUpTo(record) > record.offset();
  }

  boolean hasCaughtUpWith(KafkaRecord record) {
    return caughtUp.contains(LogReader.partitionOf(record));
  }

  /** Takes in the records before this one that the table lacked, from the reader's first on. */
  void catchUpWith(KafkaRecord next, long firstOffset, LogReader log) throws UnavailableException {
    TopicPartition partition = LogReader.partitionOf(next);
    long loaded = loadedUpTo(next);
    long from = loaded < 0 ? firstOffset : loaded;
    if (from < next.offset()) {
      log.read(
          partition,
          Math.max(from, log.start(partition)),
          next.offset(),
          fetched -> follow(LogReader.outOfTurn(fetched, next), ""));
    }
    caughtUp.add(partition);
  }

  /** Takes in the next version of a row, which lacks the values of these fields. */
  void follow(NamedRow row, Set<String> leftOut) {
    String key = keyOf(row);
    KafkaCoordinates place = row.place();
    values.see(key);
    values.replace(key, place, withKept(outOfLine.fieldsOf(row), key, place, leftOut));
  }

  /** Takes in a partition's next record, with the reason if it is a dead letter. */
  void follow(KafkaRecord record, String reason) throws UnavailableException {
    take(record, reason, values::replace);
  }

  /** The fields that may have been out of line in the version before this row. */
  Set<String> largeBefore(NamedRow row) {
    return values.before(keyOf(row), row.place());
  }

  /** The same, for a change that gave no row. */
  Set<String> largeBefore(KafkaRecord record) throws UnavailableException {
    String key = keys.keyOf(record);
    return key == null ? Set.of() : values.before(key, KafkaCoordinates.of(record));
  }

  boolean hasSeen(NamedRow row) {
    return values.hasSeen(keyOf(row));
  }

  private interface Noter {
    void note(String key, KafkaCoordinates place, Set<String> large);
  }

  private void addSetAside(LogReader log) throws UnavailableException {
    SetAsideChanges.read(
        topics,
        log,
        new HashMap<>(),
        (side, isHeld) -> take(side.source(), side.reason(), values::add));
  }

  private void take(KafkaRecord record, String reason, Noter noter) throws UnavailableException {
    ChangeOutline change = outlines.of(record);
    String key = change == null ? null : keys.keyOf(record);
    if (change == null || key == null) {
      return;
    }
    Set<String> nulls = suspects.in(change, outlines.keyFields());
    Set<String> large = new HashSet<>(ToastEstimate.fieldsOf(change.after()));
    change
        .after()
        .byName()
        .forEach(
            (field, value) -> {
              if (large.contains(field) && suspects.showsMarkedType(field, value)) {
                large.remove(field);
              }
            });
    Set<String> lacking = new HashSet<>(change.leftOut());
    if (change.isUpdate()) {
      lacking.addAll(nulls);
    } else if (reason.contains(SuspectNulls.WORDS)) {
      // A change of key, whose nulls may stand for the old row's values.
      large.addAll(nulls);
    }
    if (!change.isUpdate() || nulls.stream().noneMatch(suspects::lacksMarker)) {
      values.see(key);
    }
    KafkaCoordinates place = KafkaCoordinates.of(record);
    noter.note(key, place, withKept(large, key, place, lacking));
  }

  private Set<String> withKept(
      Set<String> own, String key, KafkaCoordinates place, Set<String> lacking) {
    if (lacking.isEmpty()) {
      return own;
    }
    Set<String> large = values.before(key, place);
    large.retainAll(lacking);
    large.addAll(own);
    return large;
  }

  private long loadedUpTo(KafkaRecord record) {
    return StoredRowReader.reached(loadedUpTo, record);
  }

  private String keyOf(NamedRow row) {
    return row.textOf(topics.keyColumns());
  }
}
