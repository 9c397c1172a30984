package io.tidewater.operators.side.internal;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.side.internal.MoveMark.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * A consumer that hides the effects of a {@link TopicRewrite}. Each record of a side topic comes
 * once, in its order, under the offset that it was first written at, so the offsets in tables and
 * checkpoints stay valid.
 *
 * <p>Below the trim it reads the copies in the place of the records. From the trim on it passes
 * over all that moves have appended. The records that one poll gives of a partition have
 * consecutive offsets, from the position before it.
 */
public final class SideConsumer extends KafkaConsumer<byte[], byte[]> {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);

  /** A partition that is being read from a move's copies, and the offset that is wanted next. */
  private record Recall(long cut, long next) {}

  private record Place(TopicPartition partition, long offset) {}

  private final Properties ofProbes = new Properties();
  private final Set<String> sideTopics;
  private final Map<TopicPartition, Recall> recalls = new HashMap<>();

  /** For each start that Kafka has given, the first offset that can be read. */
  private final Map<Place, Long> firstOffsets = new HashMap<>();

  /** It reads any other topic as Kafka's own consumer does. */
  public SideConsumer(Properties properties, Collection<String> sideTopics) {
    super(properties);
    this.sideTopics = Set.copyOf(sideTopics);
    ofProbes.putAll(properties);
    ofProbes.remove(ConsumerConfig.GROUP_ID_CONFIG);
    ofProbes.remove(ConsumerConfig.CLIENT_ID_CONFIG);
    ofProbes.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
  }

  /** Visits each record of a side topic. */
  public static void read(KafkaAccess kafka, String topic, TopicReader.Visitor visitor)
      throws IOException {
    read(kafka, topic, (partition, held) -> held, visitor);
  }

  /** Visits those in a chosen span of each partition. */
  public static void read(
      KafkaAccess kafka, String topic, TopicReader.Choice choice, TopicReader.Visitor visitor)
      throws IOException {
    TopicReader.read(
        kafka, topic, choice, visitor, properties -> new SideConsumer(properties, Set.of(topic)));
  }

  /**
   * For a record that a plain consumer has read, the offset that it was first written at. It is
   * empty for the markers around a move.
   */
  public static OptionalLong firstOffsetOf(ConsumerRecord<byte[], byte[]> record) {
    MoveMark mark = MoveMark.of(record);
    if (mark == null) {
      return OptionalLong.of(record.offset());
    }
    return mark.kind() == Kind.COPY ? OptionalLong.of(mark.offset()) : OptionalLong.empty();
  }

  @Override
  public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
    return beginningOffsets(partitions, PATIENCE);
  }

  @Override
  public Map<TopicPartition, Long> beginningOffsets(
      Collection<TopicPartition> partitions, Duration timeout) {
    Map<TopicPartition, Long> starts = new HashMap<>(super.beginningOffsets(partitions, timeout));
    starts.replaceAll((partition, start) -> moveBefore(partition, start).offset());
    return starts;
  }

  @Override
  public void seek(TopicPartition partition, long offset) {
    recalls.remove(partition);
    super.seek(partition, offset);
  }

  @Override
  public void seek(TopicPartition partition, OffsetAndMetadata place) {
    recalls.remove(partition);
    super.seek(partition, place);
  }

  @Override
  public long position(TopicPartition partition) {
    return position(partition, PATIENCE);
  }

  @Override
  public long position(TopicPartition partition, Duration timeout) {
    Recall recall = recalls.get(partition);
    return recall == null ? super.position(partition, timeout) : recall.next;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    ConsumerRecords<byte[], byte[]> polled;
    try {
      polled = super.poll(timeout);
    } catch (LogTruncationException e) {
      throw e;
    } catch (OffsetOutOfRangeException e) {
      if (e.partitions().stream().noneMatch(this::isSide)) {
        throw e;
      }
      recallOrFail(e.offsetOutOfRangePartitions());
      return ConsumerRecords.empty();
    }
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> records = new HashMap<>();
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>(polled.nextOffsets());
    for (TopicPartition partition : polled.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> fetched = polled.records(partition);
      List<ConsumerRecord<byte[], byte[]>> run = new ArrayList<>();
      Recall recall = recalls.get(partition);
      if (recall != null) {
        next.put(partition, new OffsetAndMetadata(takeCopies(partition, recall, fetched, run)));
      } else if (isSide(partition)) {
        takeOriginals(partition, fetched, run).ifPresent(place -> next.put(partition, place));
      } else {
        run = fetched;
      }
      records.put(partition, run);
    }
    return new ConsumerRecords<>(records, next);
  }

  /** Gives the place to go on from, if that is not the end of what was fetched. */
  private Optional<OffsetAndMetadata> takeOriginals(
      TopicPartition partition,
      List<ConsumerRecord<byte[], byte[]>> fetched,
      List<ConsumerRecord<byte[], byte[]>> run) {
    boolean hasPassedSome = false;
    for (ConsumerRecord<byte[], byte[]> record : fetched) {
      if (MoveMark.of(record) != null) {
        hasPassedSome = true;
      } else if (hasPassedSome) {
        var place = new OffsetAndMetadata(record.offset(), record.leaderEpoch(), "");
        super.seek(partition, place);
        return Optional.of(place);
      } else {
        run.add(record);
      }
    }
    return Optional.empty();
  }

  /** Gives the offset to go on from. */
  private long takeCopies(
      TopicPartition partition,
      Recall recall,
      List<ConsumerRecord<byte[], byte[]>> fetched,
      List<ConsumerRecord<byte[], byte[]>> run) {
    long next = recall.next;
    for (ConsumerRecord<byte[], byte[]> record : fetched) {
      MoveMark mark = MoveMark.of(record);
      if (mark != null && mark.is(Kind.END, recall.cut)) {
        seek(partition, recall.cut);
        return recall.cut;
      } else if (mark != null && mark.is(Kind.COPY, recall.cut) && mark.offset() > next) {
        // What lay between was an earlier move's.
        super.seek(partition, record.offset());
        recalls.put(partition, new Recall(recall.cut, mark.offset()));
        return mark.offset();
      } else if (mark != null && mark.is(Kind.COPY, recall.cut) && mark.offset() == next) {
        run.add(restored(record, next++));
      }
    }
    recalls.put(partition, new Recall(recall.cut, next));
    if (currentLag(partition).orElse(1) == 0) {
      // The move was cut short, and something else has trimmed up to its beginning.
      firstOffsets.put(new Place(partition, recall.cut), recall.cut);
      seek(partition, next);
    }
    return next;
  }

  private void recallOrFail(Map<TopicPartition, Long> missing) {
    Map<TopicPartition, Long> lost = new HashMap<>();
    super.beginningOffsets(missing.keySet(), PATIENCE)
        .forEach(
            (partition, start) -> {
              Recall earlier = recalls.get(partition);
              long wanted = earlier == null ? missing.getOrDefault(partition, 0L) : earlier.next;
              MoveMark move = moveBefore(partition, start);
              if (wanted >= move.offset() && wanted < move.cut()) {
                super.seek(partition, move.cut());
                recalls.put(partition, new Recall(move.cut(), wanted));
              } else {
                lost.put(partition, wanted);
              }
            });
    if (!lost.isEmpty()) {
      throw new OffsetOutOfRangeException(lost);
    }
  }

  /** The move that the partition was trimmed for; one of no records if there is none. */
  private MoveMark moveBefore(TopicPartition partition, long start) {
    if (start == 0 || !isSide(partition)) {
      return new MoveMark(Kind.BEGIN, start, start);
    }
    try {
      return new MoveMark(
          Kind.BEGIN,
          start,
          firstOffsets.computeIfAbsent(new Place(partition, start), this::probe));
    } catch (OffsetOutOfRangeException trimmedAgain) {
      long later = super.beginningOffsets(List.of(partition), PATIENCE).getOrDefault(partition, 0L);
      if (later == start) {
        throw trimmedAgain;
      }
      return moveBefore(partition, later);
    }
  }

  private long probe(Place start) {
    try (var probe = new KafkaConsumer<byte[], byte[]>(ofProbes)) {
      probe.assign(List.of(start.partition));
      probe.seek(start.partition, start.offset);
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (System.nanoTime() - deadline < 0) {
        List<ConsumerRecord<byte[], byte[]>> first = probe.poll(POLL).records(start.partition);
        if (!first.isEmpty()) {
          MoveMark mark = MoveMark.of(first.get(0));
          return mark != null && mark.is(Kind.BEGIN, start.offset) ? mark.offset() : start.offset;
        } else if (probe.currentLag(start.partition).orElse(1) <= 0) {
          return start.offset;
        }
      }
      throw new TimeoutException("Kafka does not answer for " + start.partition);
    }
  }

  private boolean isSide(TopicPartition partition) {
    return sideTopics.contains(partition.topic());
  }

  private static ConsumerRecord<byte[], byte[]> restored(
      ConsumerRecord<byte[], byte[]> copy, long offset) {
    return new ConsumerRecord<>(
        copy.topic(),
        copy.partition(),
        offset,
        copy.timestamp(),
        copy.timestampType(),
        copy.serializedKeySize(),
        copy.serializedValueSize(),
        copy.key(),
        copy.value(),
        new RecordHeaders(copy.headers().toArray()).remove(MoveMark.HEADER),
        Optional.empty());
  }
}
