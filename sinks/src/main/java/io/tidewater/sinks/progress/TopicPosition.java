package io.tidewater.sinks.progress;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A place in a partitioned log, such as a Kafka topic.
 *
 * @param id tells the topic from an earlier one of the same name
 * @param epoch rises when offsets stop being comparable with those before
 * @param offsets the next offset to read, by partition
 */
public record TopicPosition(String id, int epoch, Map<Integer, Long> offsets) {

  public TopicPosition {
    offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
  }

  boolean covers(TopicPosition other) {
    if (epoch != other.epoch) {
      return epoch > other.epoch;
    }
    return id.equals(other.id)
        && other.offsets.entrySet().stream()
            .allMatch(entry -> offsets.getOrDefault(entry.getKey(), -1L) >= entry.getValue());
  }

  /** The higher epoch wins. Within one epoch, a later position only adds partitions. */
  TopicPosition startingAt(TopicPosition start) {
    if (epoch != start.epoch) {
      return epoch > start.epoch ? this : start;
    }
    Map<Integer, Long> all = new TreeMap<>(start.offsets);
    all.putAll(offsets);
    return new TopicPosition(id, epoch, all);
  }
}
