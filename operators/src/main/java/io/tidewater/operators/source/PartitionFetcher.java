package io.tidewater.operators.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls a reader's partitions, on a thread of its own. */
final class PartitionFetcher implements SplitReader<Chunk, PartitionSplit> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFetcher.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration QUIET_NEWS = Duration.ofMillis(250);
  private static final Duration LAST_COMMIT = Duration.ofSeconds(5);

  private final SourceSettings settings;
  private final AtomicReference<Map<TopicPartition, OffsetAndMetadata>> toCommit;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, PartitionSplit> positions = new HashMap<>();
  private long nextQuietNews = System.nanoTime();

  PartitionFetcher(
      SourceSettings settings, AtomicReference<Map<TopicPartition, OffsetAndMetadata>> toCommit) {
    this.settings = settings;
    this.toCommit = toCommit;
    Properties properties = settings.kafka().consumerProperties();
    properties.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "2000");
    if (settings.group() != null) {
      properties.putIfAbsent(ConsumerConfig.GROUP_ID_CONFIG, settings.group());
    }
    this.consumer = new KafkaConsumer<>(properties);
  }

  @Override
  public void handleSplitsChanges(SplitsChange<PartitionSplit> added) {
    added.splits().forEach(split -> positions.put(split.topicPartition(), split));
    consumer.assign(positions.keySet());
    for (PartitionSplit split : added.splits()) {
      consumer.seek(split.topicPartition(), split.offset());
      moveTo(split, split.offset());
    }
    nextQuietNews = System.nanoTime();
  }

  @Override
  public RecordsWithSplitIds<Chunk> fetch() {
    Map<TopicPartition, OffsetAndMetadata> offsets = toCommit.getAndSet(Map.of());
    if (!offsets.isEmpty()) {
      consumer.commitAsync(offsets, (unused, failure) -> logFailedCommit(failure));
    }
    RecordsBySplits.Builder<Chunk> chunks = new RecordsBySplits.Builder<>();
    try {
      addPolled(consumer.poll(POLL), chunks);
    } catch (OffsetOutOfRangeException e) {
      addGaps(e.offsetOutOfRangePartitions(), chunks);
    }
    return chunks.build();
  }

  @Override
  public void pauseOrResumeSplits(
      Collection<PartitionSplit> toPause, Collection<PartitionSplit> toResume) {
    consumer.pause(toPause.stream().map(PartitionSplit::topicPartition).toList());
    consumer.resume(
        toResume.stream()
            .map(PartitionSplit::topicPartition)
            .filter(partition -> position(partition).offset() < settings.limit(partition))
            .toList());
  }

  @Override
  public void wakeUp() {
    // A poll is short enough to wait for.
  }

  @Override
  public void close() {
    try (consumer) {
      Map<TopicPartition, OffsetAndMetadata> offsets = toCommit.getAndSet(Map.of());
      if (!offsets.isEmpty()) {
        consumer.commitSync(offsets, LAST_COMMIT);
      }
    } catch (KafkaException e) {
      logFailedCommit(e);
    }
  }

  private void addPolled(
      ConsumerRecords<byte[], byte[]> polled, RecordsBySplits.Builder<Chunk> chunks) {
    // Partitions that brought nothing are heard from too, now and then, so that they can turn idle.
    boolean withQuiet = System.nanoTime() - nextQuietNews >= 0;
    if (withQuiet) {
      nextQuietNews = System.nanoTime() + QUIET_NEWS.toNanos();
    }
    for (TopicPartition partition :
        List.copyOf(withQuiet ? positions.keySet() : polled.nextOffsets().keySet())) {
      PartitionSplit split = position(partition);
      OffsetAndMetadata polledTo = polled.nextOffsets().get(partition);
      long reached = polledTo == null ? split.offset() : polledTo.offset();
      long next = Math.max(split.offset(), Math.min(reached, settings.limit(partition)));
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
      if (next < reached) {
        records = records.stream().filter(record -> record.offset() < next).toList();
      }
      OptionalLong lag = consumer.currentLag(partition);
      long end = lag.isPresent() ? reached + lag.getAsLong() : -1;
      chunks.add(split.splitId(), new Chunk(records, next, end, false));
      moveTo(split, next);
    }
  }

  private void addGaps(Map<TopicPartition, Long> missing, RecordsBySplits.Builder<Chunk> chunks) {
    List<String> breaks = new ArrayList<>();
    consumer
        .beginningOffsets(missing.keySet())
        .forEach(
            (partition, earliest) -> {
              PartitionSplit split = position(partition);
              if (split.offset() >= earliest) {
                breaks.add(Breaks.beyondEnd(split.topic(), split.partition(), split.offset()));
              } else if (!settings.continuity().skipsMissing()) {
                breaks.add(
                    Breaks.expired(split.topic(), split.partition(), split.offset(), earliest));
              } else {
                consumer.seek(partition, earliest);
                chunks.add(split.splitId(), new Chunk(List.of(), earliest, -1, true));
                moveTo(split, earliest);
              }
            });
    if (!breaks.isEmpty()) {
      throw Breaks.stop(breaks).withoutRestart();
    }
  }

  private void moveTo(PartitionSplit split, long offset) {
    TopicPartition partition = split.topicPartition();
    positions.put(partition, split.at(offset, split.watermark()));
    if (offset >= settings.limit(partition)) {
      consumer.pause(List.of(partition));
    }
  }

  private PartitionSplit position(TopicPartition partition) {
    return Objects.requireNonNull(positions.get(partition));
  }

  private void logFailedCommit(@Nullable Exception failure) {
    if (failure != null) {
      LOG.warn(
          "Could not commit offsets to group {}; lag monitors will be behind",
          settings.group(),
          failure);
    }
  }
}
