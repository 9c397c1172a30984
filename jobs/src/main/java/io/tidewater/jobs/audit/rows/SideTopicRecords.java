package io.tidewater.jobs.audit.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.audit.scratch.ScratchDatabase;
import io.tidewater.jobs.audit.scratch.SortedGroups;
import io.tidewater.jobs.audit.values.RecordOrigin;
import io.tidewater.jobs.audit.values.RowVersion;
import io.tidewater.jobs.audit.values.SortKey;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.decoding.ReadOnlyDecoder;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.internal.SideConsumer;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The records in the side topics, and how far repair and replay had come with each. */
final class SideTopicRecords {
  /** One copy of a record in a side topic. */
  private enum Copy {
    HELD,
    /** Repair has read it, and may be waiting for its window to close. */
    WAITING,
    REPAIRED,
    DEAD,
    /** Replay has read it, and has taken it if it decodes. */
    REPLAYED
  }

  private interface Judge {
    Copy of(ConsumerRecord<byte[], byte[]> copy, KafkaRecord source, boolean wasUsed);
  }

  private final PipelineProgress progress;
  private final Pipeline pipeline;
  private final ReadOnlyDecoder decoder;
  private final SortedGroups copies;
  private final boolean replayDecodesAlike;
  private final boolean replayTookAll;
  private final @Nullable Instant waitingSince;

  /** By partition of the repair topic, the first event that waits for its window to close. */
  private final Map<Integer, Long> waitingFrom = new HashMap<>();

  private long awaitingRepair;
  private long deadLetters;

  SideTopicRecords(PipelineProgress progress, ReadOnlyDecoder decoder, ScratchDatabase scratch) {
    this.progress = progress;
    this.pipeline = progress.pipeline();
    this.decoder = decoder;
    this.copies = scratch.newSortedGroups();
    this.replayDecodesAlike = decoder.decodesLike(progress.replay());
    this.replayTookAll = progress.ofReplay().counts().getOrDefault(Counts.DEAD, 0L) == 0;
    Map<String, String> notes = progress.repair().notes();
    String since = notes.get("waiting-since");
    this.waitingSince = since == null ? null : Instant.parse(since);
    String[] spans = notes.getOrDefault("waiting-offsets", "").split("[,:-]", -1);
    for (int i = 0; i + 2 < spans.length; i += 3) {
      waitingFrom.put(Integer.parseInt(spans[i]), Long.parseLong(spans[i + 1]));
    }
  }

  /**
   * Reads the side topics. They are flushed before a commit, so they have all that a table lacks.
   *
   * @param completeSince repair and replay ignore records from before this time
   */
  void read(KafkaAccess kafka, long completeSince) throws IOException {
    // With no such count, all that a topic has is from attempts that failed or were rolled back.
    if (Stream.of(progress.live(), progress.repair())
        .anyMatch(job -> job.counts().getOrDefault(Counts.DEAD, 0L) > 0)) {
      read(
          kafka,
          pipeline.deadLetterTopic(),
          progress.replay(),
          progress.ofReplay().counts(),
          completeSince,
          this::asDeadLetter);
    }
    if (pipeline.target().isAggregated()
        || progress.live().counts().getOrDefault(Counts.HELD, 0L) > 0) {
      read(
          kafka,
          pipeline.late().topic(),
          progress.repair(),
          progress.repair().counts(),
          completeSince,
          this::asHeld);
    }
  }

  /** What became of a record that decodes today. Call it once for each. */
  RowVersion.Fate fateOf(RecordOrigin origin, Decoded.Row row) {
    Set<Copy> found = copiesOf(origin);
    boolean isAggregated = pipeline.target().isAggregated();
    // Only the table can tell whether a patch has a version to take its values from.
    boolean isReplayed =
        found.contains(Copy.REPLAYED) && (replayTookAll || !decoder.restsOnEarlierVersions(row));
    if (isDeadLetter(found) && !isReplayed) {
      deadLetters++;
      return RowVersion.Fate.UNSURE;
    }
    boolean isHeld = found.contains(Copy.HELD);
    if (isAggregated
        ? isHeld || waits(found, row)
        : isHeld && !isReplayed && !found.contains(Copy.REPAIRED)) {
      awaitingRepair++;
      return isAggregated ? RowVersion.Fate.AWAITS_WINDOWS : RowVersion.Fate.UNSURE;
    }
    return found.isEmpty() ? RowVersion.Fate.APPLIED : RowVersion.Fate.APPLIED_LATER;
  }

  /**
   * Whether a record that does not decode today is in the dead-letter topic. Call it once for each.
   */
  boolean accountsForDead(RecordOrigin origin) {
    boolean isThere = isDeadLetter(copiesOf(origin));
    deadLetters += isThere ? 1 : 0;
    return isThere;
  }

  /** Whether replay may have taken, under another pipeline file, what does not decode today. */
  boolean replayMayHaveDiffered() {
    return progress.replay().counts().entrySet().stream()
            .anyMatch(
                count -> count.getKey().endsWith("." + Counts.ACCEPTED) && count.getValue() > 0)
        && (!replayDecodesAlike
            || progress.replay().topics().values().stream().anyMatch(pass -> pass.epoch() > 0));
  }

  boolean has(RecordOrigin origin) {
    return !copiesOf(origin).isEmpty();
  }

  long awaitingRepair() {
    return awaitingRepair;
  }

  long deadLetters() {
    return deadLetters;
  }

  private static boolean isDeadLetter(Set<Copy> found) {
    return found.contains(Copy.DEAD) || found.contains(Copy.REPLAYED);
  }

  private boolean waits(Set<Copy> found, Decoded.Row row) {
    return found.contains(Copy.WAITING)
        && (waitingSince == null || row.eventTime() >= waitingSince.toEpochMilli());
  }

  private Set<Copy> copiesOf(RecordOrigin origin) {
    Set<Copy> found = EnumSet.noneOf(Copy.class);
    copies.forRange(
        origin.log().toBytes(),
        SortKey.of(origin.offset()),
        SortKey.of(origin.offset() + 1),
        name -> found.add(Copy.valueOf(new String(name, UTF_8))));
    return found;
  }

  private Copy asHeld(ConsumerRecord<byte[], byte[]> copy, KafkaRecord source, boolean wasUsed) {
    if (!wasUsed) {
      return Copy.HELD;
    }
    return copy.offset() >= waitingFrom.getOrDefault(copy.partition(), Long.MAX_VALUE)
        ? Copy.WAITING
        : Copy.REPAIRED;
  }

  private Copy asDeadLetter(
      ConsumerRecord<byte[], byte[]> copy, KafkaRecord source, boolean wasUsed) {
    // For a record stamped ahead of the clock, the future guard's verdict changes with time.
    boolean isTimeless = source.timestamp() >= 0 && source.timestamp() <= copy.timestamp();
    return wasUsed && (replayTookAll || (replayDecodesAlike && isTimeless))
        ? Copy.REPLAYED
        : Copy.DEAD;
  }

  private void read(
      KafkaAccess kafka,
      String topic,
      Progress reader,
      Map<String, Long> counts,
      long completeSince,
      Judge judge)
      throws IOException {
    TopicPosition position = reader.topics().get(topic);
    Map<Integer, Long> readUpTo;
    try (Topics topics = new Topics(kafka)) {
      boolean isSame =
          position != null
              && topics.partitions(topic) > 0
              && TopicIds.continues(position.id(), topics.id(topic));
      readUpTo = position != null && isSame ? position.offsets() : Map.of();
    }
    long limit =
        PipelineFormats.tooOldBefore(pipeline.target().tombstoneRetention(), completeSince);
    long tooOldBefore =
        counts.getOrDefault(Counts.IGNORED + ".too-old", 0L) > 0 ? limit : Long.MIN_VALUE;
    OwnRecords own = OwnRecords.of(progress);
    SideConsumer.read(
        kafka,
        topic,
        copy -> {
          SideFormat.Stored stored = SideFormat.isForeign(copy) ? null : SideFormat.read(copy);
          if (stored != null && stored.isOf(own)) {
            KafkaRecord source = stored.record().source();
            boolean wasUsed =
                copy.offset() < readUpTo.getOrDefault(copy.partition(), 0L)
                    && (stored.omitted() == Omitted.NOTHING
                        || (stored.omitted() == Omitted.ERASED
                            && topic.equals(pipeline.late().topic())))
                    && source.timestamp() >= tooOldBefore;
            copies.put(
                RecordOrigin.of(source).log().toBytes(),
                SortKey.of(source.offset()),
                judge.of(copy, source, wasUsed).name().getBytes(UTF_8));
          }
        });
  }
}
