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

  /**
   * What Kafka gives as the id of a topic that has none. It gets one when the brokers are upgraded.
   */
  private static final String NO_ID = "AAAAAAAAAAAAAAAAAAAAAA";

  public TopicPosition {
    offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
  }

  /** Whether the two are of one topic, as far as their ids can tell. */
  boolean isOfSameTopic(TopicPosition other) {
    return id.equals(other.id) || id.equals(NO_ID) || other.id.equals(NO_ID);
  }

  boolean covers(TopicPosition other) {
    if (epoch != other.epoch) {
      return epoch > other.epoch;
    }
    return isOfSameTopic(other)
        && other.offsets.entrySet().stream()
            .allMatch(entry -> offsets.getOrDefault(entry.getKey(), -1L) >= entry.getValue());
  }

  /** The higher epoch wins. Within one epoch, a later position only adds partitions, or an id. */
  TopicPosition startingAt(TopicPosition start) {
    if (epoch != start.epoch) {
      return epoch > start.epoch ? this : start;
    }
    Map<Integer, Long> all = new TreeMap<>(start.offsets);
    all.putAll(offsets);
    return new TopicPosition(id.equals(NO_ID) ? start.id : id, epoch, all);
  }
}
