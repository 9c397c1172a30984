package io.tidewater.operators.source;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link TopicSource}. */
public final class TopicSourceBuilder {
  private final KafkaAccess kafka;
  private final List<String> topics;
  private final RecordFormat format;
  private WatermarkPolicy watermarks = WatermarkPolicy.DEFAULT;
  private ResumePoint.Lookup resume = () -> ResumePoint.NONE;
  private Start start = new Start.Earliest();
  private boolean orderedByOffset;
  private boolean skipsMissing;
  private @Nullable String group;
  private @Nullable Map<TopicPartition, Long> pauseAt;
  private @Nullable Drain drain;
  private boolean endsAtPause;
  private @Nullable SideTopicGate sideGate;
  private double maxDeadShare = 1;
  private Duration discoveryInterval = Duration.ofSeconds(10);

  TopicSourceBuilder(KafkaAccess kafka, List<String> topics, RecordFormat format) {
    if (topics.isEmpty()) {
      throw new IllegalArgumentException("Name at least one topic");
    }
    this.kafka = kafka;
    this.topics = topics.stream().distinct().toList();
    this.format = format;
  }

  /** Default: 20 seconds out of order, and idle after a minute. */
  public TopicSourceBuilder watermarks(WatermarkPolicy policy) {
    this.watermarks = policy;
    return this;
  }

  /**
   * Looks up the offsets that the output holds, so that the job can resume without Flink's state.
   * By default, only Flink's state is used.
   */
  public TopicSourceBuilder resumeFrom(ResumePoint.Lookup lookup) {
    this.resume = lookup;
    return this;
  }

  /** Used only with nothing to resume from. Default: the earliest record. */
  public TopicSourceBuilder start(Start where) {
    this.start = where;
    return this;
  }

  /**
   * Declares that offsets alone order a key's records. A new partition may move keys, so it then
   * stops the job.
   */
  public TopicSourceBuilder orderedByOffset() {
    this.orderedByOffset = true;
    return this;
  }

  /**
   * Skips expired offsets instead of stopping. At the start of the job, it also accepts a topic
   * that was recreated, truncated or repartitioned.
   */
  public TopicSourceBuilder skipMissing() {
    this.skipsMissing = true;
    return this;
  }

  /** A consumer group to commit offsets to, for lag monitors. It is never resumed from. */
  public TopicSourceBuilder reportTo(String consumerGroup) {
    this.group = consumerGroup;
    return this;
  }

  /**
   * Reads up to these offsets, and nothing of other partitions. The source then waits and does not
   * end, so that event time stays where the data put it: see {@link TopicSource#BEHIND_METRIC}.
   */
  public TopicSourceBuilder pauseAt(Map<TopicPartition, Long> offsets) {
    this.pauseAt = Map.copyOf(offsets);
    return this;
  }

  /**
   * Once all partitions have paused, ends the stream, so that the job finishes. Flink then sends
   * the end-of-time watermark, which closes every window that it reaches.
   */
  public TopicSourceBuilder endAtPause() {
    this.endsAtPause = true;
    return this;
  }

  /** Once all partitions have paused, moves the watermark on so that every window closes. */
  public TopicSourceBuilder drain(Drain windows) {
    this.drain = windows;
    return this;
  }

  /**
   * Declares the topics to be side topics. Their records are decoded as the source records that
   * they stand for, once the gate admits them, and move no watermark. With {@link #pauseAt}, a
   * partition that waits at the gate counts as caught up.
   */
  public TopicSourceBuilder sideTopics(SideTopicGate gate) {
    this.sideGate = gate;
    return this;
  }

  /** How often to look for new partitions. Default: 10 seconds. */
  public TopicSourceBuilder discoveryInterval(Duration interval) {
    if (interval.toMillis() <= 0) {
      throw new IllegalArgumentException("The discovery interval must be positive: " + interval);
    }
    this.discoveryInterval = interval;
    return this;
  }

  /**
   * Stops the job once more than this share of the last 10,000 records are dead letters. Default:
   * 1, which never does.
   */
  public TopicSourceBuilder maxDeadShare(double share) {
    if (!(share >= 0 && share <= 1)) {
      throw new IllegalArgumentException("The share must be from 0 to 1: " + share);
    }
    this.maxDeadShare = share;
    return this;
  }

  /** Makes the source, without contacting Kafka. */
  public TopicSource build() {
    return new TopicSource(
        new SourceSettings(
            kafka,
            topics,
            format,
            watermarks,
            new SourceSettings.Continuity(resume, start, orderedByOffset, skipsMissing),
            group,
            pauseAt == null ? null : new SourceSettings.Pause(pauseAt, drain, endsAtPause),
            sideGate,
            discoveryInterval,
            maxDeadShare));
  }
}
