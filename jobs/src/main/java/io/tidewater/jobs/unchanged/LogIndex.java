package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds changes in the source topics by key, and deletes by their place in the database's log. It
 * remembers the stretches that it has read, since changes of key come in bursts.
 */
final class LogIndex {
  /** How many records one search reads of a partition, at most. */
  static final int MAX_RECORDS = 1_000_000;

  /** A change, as a record and as its outline. */
  record Found(KafkaRecord record, ChangeOutline change) {}

  interface Visitor {
    void visit(Found found) throws UnavailableException;
  }

  private record Mark(long offset, int keyHash, long deletedAt) {}

  private static final class Stretch {
    final List<Mark> marks = new ArrayList<>();
    long from;
    long to;
  }

  private final ChangeOutliner outlines;
  private final Map<TopicPartition, Stretch> stretches = new HashMap<>();

  LogIndex(ChangeOutliner outlines) {
    this.outlines = outlines;
  }

  /** Offsets of one partition, which Kafka has. The end is not included. */
  record Range(TopicPartition partition, long from, long to) {}

  /** Visits the deletes that the database logged together with this create. */
  void deletesWith(Found create, Range range, LogReader log, Visitor visitor)
      throws UnavailableException {
    long lsn = create.change.lsn();
    search(
        range,
        mark -> mark.deletedAt == lsn,
        create.record,
        log,
        found -> {
          if (found.change.committedAt() == create.change.committedAt()) {
            visitor.visit(found);
          }
        });
  }

  /** Visits the changes of the same row as this one's, in Kafka's order. */
  void changesOfRow(Found one, Range range, LogReader log, Visitor visitor)
      throws UnavailableException {
    String key = outlines.keyOf(one.change);
    int hash = Objects.hashCode(key);
    search(
        range,
        mark -> mark.keyHash == hash,
        one.record,
        log,
        found -> {
          if (key != null && key.equals(outlines.keyOf(found.change))) {
            visitor.visit(found);
          }
        });
  }

  private void search(
      Range range, Predicate<Mark> wanted, KafkaRecord beside, LogReader log, Visitor visitor)
      throws UnavailableException {
    TreeSet<Long> offsets = new TreeSet<>();
    for (Mark mark : cover(range, beside, log)) {
      if (mark.offset >= range.from && mark.offset < range.to && wanted.test(mark)) {
        offsets.add(mark.offset);
      }
    }
    if (offsets.isEmpty()) {
      return;
    }
    log.read(
        range.partition,
        offsets.first(),
        offsets.last() + 1,
        fetched -> {
          if (offsets.contains(fetched.offset())) {
            KafkaRecord record = LogReader.outOfTurn(fetched, beside);
            ChangeOutline change = outlines.of(record);
            if (change != null) {
              visitor.visit(new Found(record, change));
            }
          }
        });
  }

  private List<Mark> cover(Range range, KafkaRecord beside, LogReader log)
      throws UnavailableException {
    if (stretches.values().stream().mapToLong(each -> each.marks.size()).sum() > MAX_RECORDS) {
      stretches.clear();
    }
    Stretch stretch = stretches.get(range.partition);
    if (stretch == null || range.from > stretch.to || range.to < stretch.from) {
      stretch = new Stretch();
      stretch.from = range.from;
      stretch.to = range.from;
      stretches.put(range.partition, stretch);
    }
    stretch.marks.addAll(
        0, marks(new Range(range.partition, range.from, stretch.from), beside, log));
    stretch.from = Math.min(stretch.from, range.from);
    stretch.marks.addAll(marks(new Range(range.partition, stretch.to, range.to), beside, log));
    stretch.to = Math.max(stretch.to, range.to);
    return stretch.marks;
  }

  private List<Mark> marks(Range range, KafkaRecord beside, LogReader log)
      throws UnavailableException {
    List<Mark> marks = new ArrayList<>();
    log.read(
        range.partition,
        range.from,
        range.to,
        fetched -> {
          ChangeOutline change = outlines.of(LogReader.outOfTurn(fetched, beside));
          if (change != null) {
            marks.add(
                new Mark(
                    fetched.offset(),
                    Objects.hashCode(outlines.keyOf(change)),
                    change.isDelete() ? change.lsn() : ChangeOutline.NO_LSN));
          }
        });
    return marks;
  }
}
