package io.tidewater.operators.source;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.watermarks.WatermarkPolicy;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What {@link TopicSourceBuilder} collected. */
record SourceSettings(
    KafkaAccess kafka,
    List<String> topics,
    RecordFormat format,
    WatermarkPolicy watermarks,
    Continuity continuity,
    @Nullable String group,
    @Nullable Map<TopicPartition, Long> pauseAt,
    Duration discoveryInterval)
    implements Serializable {

  /** Where reading begins, and which breaks in a topic matter. */
  record Continuity(
      ResumePoint.Lookup resume, Start start, boolean orderedByOffset, boolean skipsMissing)
      implements Serializable {}

  /** The offset that is not to be read. A partition that the map lacks is not read at all. */
  long limit(TopicPartition partition) {
    return pauseAt == null ? Long.MAX_VALUE : pauseAt.getOrDefault(partition, 0L);
  }
}
