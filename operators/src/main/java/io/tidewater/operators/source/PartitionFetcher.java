package io.tidewater.operators.source;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.internal.SideConsumer;
import io.tidewater.operators.source.internal.FetchProperties;
import io.tidewater.operators.source.internal.GroupOffsets;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls and decodes a reader's partitions, on a thread of its own, so that a registry or a catalog
 * that is slow to answer holds up no checkpoint.
 */
final class PartitionFetcher implements SplitReader<Chunk, PartitionSplit> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFetcher.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration POLL_WHILE_ALIGNING = Duration.ofMillis(5);
  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final Duration LAST_COMMIT = Duration.ofSeconds(5);

  private static final class Cursor {
    final PartitionSplit split;
    final long limit;
    long offset;
    PartitionMemory memory;
    int leaderEpoch;
    boolean ahead;
    boolean isHeld;
    Chunk.Kind state = Chunk.Kind.ORDINARY;

    Cursor(PartitionSplit split, long limit, Supplier<String> foremost) {
      this.memory = PartitionMemory.inTurn(split.memory(), foremost);
      this.split = split;
      this.limit = limit;
      this.offset = split.offset();
      this.leaderEpoch = split.leaderEpoch();
    }

    /** Given this, the consumer checks with each new leader that the log still leads up to it. */
    OffsetAndMetadata place() {
      return LogTruncations.place(offset, leaderEpoch);
    }

    Chunk chunk(List<Reading> records, long end, Chunk.Kind kind) {
      return new Chunk(records, offset, end, kind, memory.known().text(), leaderEpoch);
    }
  }

  private final SourceSettings settings;
  private final GroupOffsets group;
  private final Supplier<String> foremost;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final SideTopicGate.@Nullable Check gate;
  private final RecordFormat.Decoder decoder;
  private String waitingFor = "";
  private final Map<TopicPartition, Cursor> cursors = new HashMap<>();
  private boolean aligning;
  private long nextRound = System.nanoTime();

  PartitionFetcher(SourceSettings settings, GroupOffsets group, Supplier<String> foremost) {
    this.foremost = foremost;
    this.settings = settings;
    this.group = group;
    this.decoder = settings.format().newDecoder();
    Properties properties = FetchProperties.of(settings.kafka(), settings.group());
    SideTopicGate sideGate = settings.sideGate();
    this.consumer =
        sideGate == null
            ? new KafkaConsumer<>(properties)
            : new SideConsumer(properties, settings.topics());
    this.gate = sideGate == null ? null : sideGate.open();
  }

  @Override
  public void handleSplitsChanges(SplitsChange<PartitionSplit> added) {
    for (PartitionSplit split : added.splits()) {
      cursors.put(
          split.topicPartition(),
          new Cursor(split, settings.limit(split.topicPartition()), foremost));
    }
    consumer.assign(cursors.keySet());
    for (PartitionSplit split : added.splits()) {
      consumer.seek(split.topicPartition(), cursor(split.topicPartition()).place());
      pauseOrResume(cursor(split.topicPartition()));
    }
    nextRound = System.nanoTime();
  }

  @Override
  public RecordsWithSplitIds<Chunk> fetch() {
    Map<TopicPartition, OffsetAndMetadata> offsets = group.takeDue();
    if (!offsets.isEmpty()) {
      consumer.commitAsync(offsets, (unused, failure) -> logFailedCommit(failure));
    }
    RecordsBySplits.Builder<Chunk> chunks = new RecordsBySplits.Builder<>();
    try {
      addPolled(consumer.poll(aligning ? POLL_WHILE_ALIGNING : POLL), chunks);
    } catch (LogTruncationException e) {
      throw Discontinuities.stop(Discontinuities.truncated(e)).withoutRestart();
    } catch (OffsetOutOfRangeException e) {
      addGaps(e.offsetOutOfRangePartitions(), chunks);
    }
    return chunks.build();
  }

  @Override
  public void pauseOrResumeSplits(
      Collection<PartitionSplit> toPause, Collection<PartitionSplit> toResume) {
    toPause.forEach(split -> cursor(split.topicPartition()).ahead = true);
    toResume.forEach(split -> cursor(split.topicPartition()).ahead = false);
    cursors.values().forEach(this::pauseOrResume);
    aligning = cursors.values().stream().anyMatch(cursor -> cursor.ahead);
  }

  @Override
  public void wakeUp() {
    // A poll is short enough to wait for.
  }

  @Override
  public void close() {
    try (consumer;
        gate) {
      Map<TopicPartition, OffsetAndMetadata> offsets = group.takeDue();
      if (!offsets.isEmpty()) {
        consumer.commitSync(offsets, LAST_COMMIT);
      }
    } catch (KafkaException e) {
      logFailedCommit(e);
    }
  }

  private void addPolled(
      ConsumerRecords<byte[], byte[]> polled, RecordsBySplits.Builder<Chunk> chunks) {
    // In a round, partitions that brought nothing report their lag too, and the gate is tried
    // again.
    boolean isRound = System.nanoTime() - nextRound >= 0;
    if (isRound) {
      nextRound = System.nanoTime() + ROUND.toNanos();
    }
    for (TopicPartition partition : isRound ? cursors.keySet() : polled.nextOffsets().keySet()) {
      Cursor cursor = cursor(partition);
      OffsetAndMetadata polledTo = polled.nextOffsets().get(partition);
      long reached = polledTo == null ? cursor.offset : polledTo.offset();
      if (polledTo != null) {
        cursor.leaderEpoch = polledTo.leaderEpoch().orElse(cursor.leaderEpoch);
      }
      OptionalLong lag = consumer.currentLag(partition);
      cursor.offset = Math.max(cursor.offset, Math.min(reached, cursor.limit));
      if (!polled.records(partition).isEmpty() || cursor.state == Chunk.Kind.AT_GATE) {
        cursor.state = Chunk.Kind.ORDINARY;
      }
      cursor.isHeld = false;
      List<Reading> records = admit(polled.records(partition), cursor);
      chunks.add(
          cursor.split.splitId(),
          cursor.chunk(records, lag.isPresent() ? reached + lag.getAsLong() : -1, cursor.state));
      pauseOrResume(cursor);
    }
  }

  /** The records before the cursor, which goes back to the first that must wait. */
  private List<Reading> admit(List<ConsumerRecord<byte[], byte[]>> fetched, Cursor cursor) {
    List<Reading> records = new ArrayList<>(fetched.size());
    for (ConsumerRecord<byte[], byte[]> record : fetched) {
      if (record.offset() >= cursor.offset) {
        break;
      }
      try {
        if (gate == null) {
          KafkaRecord source = KafkaRecord.of(record, cursor.split.epoch(), cursor.memory);
          records.add(Reading.of(decoder.decode(source), source, SideRecord.NOT_JUDGED));
        } else {
          var side =
              UnwrappedRecord.of(record, Objects.requireNonNull(settings.sideGate()).owner());
          if (side.unusable() == null && !gate.admits(side.record())) {
            holdAt(record.offset(), Chunk.Kind.AT_GATE, cursor);
            break;
          }
          records.add(side.decode(decoder));
        }
        cursor.memory = cursor.memory.next();
      } catch (UnavailableException e) {
        if (!waitingFor.equals(e.getMessage())) {
          waitingFor = String.valueOf(e.getMessage());
          LOG.warn("Waiting: {}", waitingFor);
        }
        holdAt(record.offset(), Chunk.Kind.WAITING, cursor);
        break;
      } catch (SourceStoppedException e) {
        throw e.withoutRestart();
      }
    }
    return records;
  }

  private void holdAt(long offset, Chunk.Kind why, Cursor cursor) {
    cursor.offset = offset;
    cursor.state = why;
    cursor.isHeld = true;
    consumer.seek(cursor.split.topicPartition(), cursor.place());
  }

  private void addGaps(Map<TopicPartition, Long> missing, RecordsBySplits.Builder<Chunk> chunks) {
    List<String> breaks = new ArrayList<>();
    consumer
        .beginningOffsets(missing.keySet())
        .forEach(
            (partition, earliest) -> {
              Cursor cursor = cursor(partition);
              if (cursor.offset >= earliest) {
                breaks.add(
                    Discontinuities.beyondEnd(
                        partition.topic(), partition.partition(), cursor.offset));
              } else if (!settings.continuity().skipsMissing()) {
                breaks.add(
                    Discontinuities.expired(
                        partition.topic(), partition.partition(), cursor.offset, earliest));
              } else {
                LOG.warn(
                    "{} They are skipped, as --skip-missing allows.",
                    Discontinuities.expired(
                        partition.topic(), partition.partition(), cursor.offset, earliest));
                cursor.offset = earliest;
                consumer.seek(partition, earliest);
                chunks.add(
                    cursor.split.splitId(), cursor.chunk(List.of(), -1, Chunk.Kind.AFTER_GAP));
                pauseOrResume(cursor);
              }
            });
    if (!breaks.isEmpty()) {
      throw Discontinuities.stop(breaks).withoutRestart();
    }
  }

  private void pauseOrResume(Cursor cursor) {
    List<TopicPartition> partition = List.of(cursor.split.topicPartition());
    if (cursor.ahead || cursor.isHeld || cursor.offset >= cursor.limit) {
      consumer.pause(partition);
    } else {
      consumer.resume(partition);
    }
  }

  private Cursor cursor(TopicPartition partition) {
    return Objects.requireNonNull(cursors.get(partition));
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
