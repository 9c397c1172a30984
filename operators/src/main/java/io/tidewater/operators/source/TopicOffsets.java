package io.tidewater.operators.source;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The offsets up to which a topic has been read.
 *
 * @param id Kafka's id for the topic, which a topic recreated under the same name does not share
 * @param epoch rises each time the user accepts that offsets no longer give the order of records
 * @param offsets the next offset to read, by partition
 */
public record TopicOffsets(String id, int epoch, Map<Integer, Long> offsets)
    implements Serializable {

  public TopicOffsets {
    offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
  }
}
