package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.jobs.unchanged.LogIndex.Range;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other half of a change of key. Debezium sends one as a delete and then a create, which
 * have the same place in PostgreSQL's log and often different partitions.
 */
final class KeyChanges {
  /** In one partition, only Kafka's tombstone is between the two. */
  static final int OFFSETS_APART = 2;

  private static final List<Duration> TIMES_APART =
      List.of(Duration.ofSeconds(2), Duration.ofMinutes(10));

  /** How long a delete may take to reach its broker after the create has reached another. */
  private static final Duration UNDER_WAY = Duration.ofSeconds(10);

  private final ChangeOutliner outlines;
  private final LogIndex index;

  KeyChanges(ChangeOutliner outlines, LogIndex index) {
    this.outlines = outlines;
    this.index = index;
  }

  /** The delete, if it is just before the create. */
  @Nullable Found deleteBeside(Found create, LogReader log) throws UnavailableException {
    TopicPartition partition = LogReader.partitionOf(create.record());
    long offset = create.record().offset();
    long from = Math.max(log.start(partition), offset - OFFSETS_APART);
    return deleteIn(
        List.of(new Range(partition, from, Math.min(offset, log.end(partition)))), create, log);
  }

  /** The delete, in any partition. Null if Kafka has none, or has deletes of several rows. */
  @Nullable Found deleteOf(Found create, LogReader log) throws UnavailableException {
    Found delete = deleteBeside(create, log);
    long sentAt = create.record().timestamp();
    for (int i = 0; delete == null && sentAt >= 0 && i < TIMES_APART.size(); i++) {
      long apart = TIMES_APART.get(i).toMillis();
      List<Range> ranges = new ArrayList<>();
      for (TopicPartition partition : log.partitions(create.record().topic())) {
        long middle = log.offsetAt(partition, sentAt);
        ranges.add(
            new Range(
                partition,
                Math.max(
                    log.offsetAt(partition, sentAt - apart), middle - LogIndex.MAX_RECORDS / 2),
                Math.min(
                    log.offsetAt(partition, sentAt + apart), middle + LogIndex.MAX_RECORDS / 2)));
      }
      delete = deleteIn(ranges, create, log);
    }
    return delete;
  }

  /** Whether a delete that Kafka lacks may yet come. */
  static boolean mayBeUnderWay(KafkaRecord create, LogReader log) {
    return Math.abs(System.currentTimeMillis() - create.timestamp()) < UNDER_WAY.toMillis()
        && log.partitions(create.topic()).size() > 1;
  }

  private @Nullable Found deleteIn(List<Range> ranges, Found create, LogReader log)
      throws UnavailableException {
    if (create.change().lsn() == ChangeOutline.NO_LSN) {
      return null;
    }
    // Of a delete that was sent again, the first copy has the fewest later changes before it.
    Map<@Nullable String, Found> byKey = new HashMap<>();
    for (Range range : ranges) {
      if (range.from() < range.to()) {
        index.deletesWith(
            create, range, log, found -> byKey.putIfAbsent(outlines.keyOf(found.change()), found));
      }
    }
    return byKey.size() == 1 ? byKey.values().iterator().next() : null;
  }
}
