package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The changes in a pipeline's side topics, by key. The table may lack them, so a value that it has
 * from an earlier version may be outdated.
 */
final class SetAsideChanges {
  private static final int MAX_CHANGES = 100_000;

  /**
   * A change that was set aside.
   *
   * @param leftOut the fields that it surely did not change
   */
  record SetAside(KafkaCoordinates place, Set<String> leftOut, boolean isHeld) {
    boolean mayHaveSet(Set<String> fields) {
      return !leftOut.containsAll(fields);
    }
  }

  interface Visitor {
    void visit(SideRecord record, boolean isHeld) throws UnavailableException;
  }

  private final ChangeTopics topics;
  private final ChangeOutliner outlines;
  private final Map<TopicPartition, Long> readUpTo = new HashMap<>();
  private final Map<Object, List<SetAside>> byKey = new HashMap<>();

  /** For each partition, the last of the changes past the limit. It counts for every key. */
  private final Map<TopicPartition, SetAside> overflow = new HashMap<>();

  private int changes;

  SetAsideChanges(ChangeTopics topics, ChangeOutliner outlines) {
    this.topics = topics;
    this.outlines = outlines;
  }

  /** Visits the records of both side topics from these offsets on, and moves the offsets. */
  static void read(
      ChangeTopics topics, LogReader log, Map<TopicPartition, Long> offsets, Visitor visitor)
      throws UnavailableException {
    for (String topic : topics.sideTopics()) {
      for (TopicPartition partition : log.partitions(topic)) {
        long end = log.end(partition);
        long from = offsets.getOrDefault(partition, 0L);
        if (from < end) {
          log.read(
              partition,
              Math.max(from, log.start(partition)),
              end,
              copy -> {
                SideFormat.Stored stored =
                    SideFormat.isForeign(copy) ? null : SideFormat.read(copy);
                // Another pipeline that shares the topic may have another secret.
                if (stored != null
                    && (!stored.isSealed() || stored.tables().contains(topics.tableId()))) {
                  visitor.visit(topics.seal().open(stored).record(), topic.equals(topics.repair()));
                }
              });
        }
        offsets.put(partition, end);
      }
    }
  }

  /** Takes in what the side topics have gained. */
  void catchUp(LogReader log) throws UnavailableException {
    read(topics, log, readUpTo, (record, isHeld) -> add(record.source(), isHeld));
  }

  boolean isEmpty() {
    return byKey.isEmpty();
  }

  void add(KafkaRecord record, boolean isHeld) throws UnavailableException {
    if (outlines.isOfOthers(record)) {
      return;
    }
    ChangeOutline change = outlines.of(record);
    SetAside entry =
        new SetAside(
            KafkaCoordinates.of(record), change == null ? Set.of() : change.leftOut(), isHeld);
    String key = change == null ? null : outlines.keyOf(change);
    byte[] kafkaKey = record.key();
    Object name = key != null ? key : kafkaKey != null ? ByteBuffer.wrap(kafkaKey) : null;
    if (name == null) {
      return;
    }
    if (changes < MAX_CHANGES) {
      List<SetAside> ofKey = byKey.computeIfAbsent(name, unused -> new ArrayList<>(1));
      if (ofKey.isEmpty() || !ofKey.get(ofKey.size() - 1).equals(entry)) {
        ofKey.add(entry);
        changes++;
      }
    } else {
      overflow.merge(
          LogReader.partitionOf(record),
          new SetAside(entry.place, Set.of(), isHeld),
          (one, other) -> other.place.isBefore(one.place) ? one : other);
    }
  }

  /**
   * A change of the record's key, after the earlier version and before the record, that is wanted.
   * A dead letter goes before a held change. Null if there is none.
   */
  @Nullable SetAside between(
      KafkaCoordinates earlier,
      KafkaRecord record,
      ChangeOutline change,
      Predicate<SetAside> wanted) {
    KafkaCoordinates later = KafkaCoordinates.of(record);
    String key = outlines.keyOf(change);
    byte[] kafkaKey = record.key();
    return Stream.concat(
            Stream.of(key, kafkaKey == null ? null : ByteBuffer.wrap(kafkaKey))
                .flatMap(name -> byKey.getOrDefault(name, List.of()).stream())
                .filter(entry -> entry.place.mayLieBetween(earlier, later)),
            overflow.values().stream()
                .filter(
                    last ->
                        earlier.isBefore(last.place)
                            || (last.place.sharesLogWith(later) && !earlier.sharesLogWith(later))))
        .filter(wanted)
        .min(Comparator.comparing(SetAside::isHeld))
        .orElse(null);
  }
}
