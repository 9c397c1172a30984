package io.tidewater.operators.source;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.watermarks.WatermarkPolicy;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What {@link TopicSourceBuilder} collected.
 *
 * @param sideGate present if the topics are side topics
 */
@Internal
public record SourceSettings(
    KafkaAccess kafka,
    List<String> topics,
    RecordFormat format,
    WatermarkPolicy watermarks,
    Continuity continuity,
    @Nullable String group,
    @Nullable Pause pause,
    @Nullable SideTopicGate sideGate,
    Duration discoveryInterval,
    double maxDeadShare)
    implements Serializable {

  /** Where reading begins, and which discontinuities in a topic stop the job. */
  public record Continuity(
      ResumePoint.Lookup resume, Start start, boolean orderedByOffset, boolean skipsMissing)
      implements Serializable {}

  /** Where reading ends, and what then becomes of the watermark and of the job. */
  public record Pause(Map<TopicPartition, Long> offsets, @Nullable Drain drain, boolean endsJob)
      implements Serializable {}

  public boolean endsAtPause() {
    return pause != null && pause.endsJob;
  }

  /** The offset that is not to be read. A partition that the pause lacks is not read at all. */
  public long limit(TopicPartition partition) {
    return pause == null ? Long.MAX_VALUE : pause.offsets.getOrDefault(partition, 0L);
  }

  /** The same settings, but for these two. */
  public SourceSettings with(List<String> otherTopics, Continuity otherContinuity) {
    return new SourceSettings(
        kafka,
        otherTopics,
        format,
        watermarks,
        otherContinuity,
        group,
        pause,
        sideGate,
        discoveryInterval,
        maxDeadShare);
  }
}
