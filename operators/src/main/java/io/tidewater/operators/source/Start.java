package io.tidewater.operators.source;

import java.io.Serializable;
import java.time.Instant;
import java.util.Map;

/** Where reading starts when there is nothing to resume from. */
public sealed interface Start extends Serializable {

  /** At the oldest record that Kafka has. */
  record Earliest() implements Start {}

  /** At offset 0, so that the job stops if any record has expired. */
  record Zero() implements Start {}

  /** After the newest record. */
  record Latest() implements Start {}

  /** At the first record whose Kafka timestamp is not before the instant. */
  record At(Instant instant) implements Start {}

  /**
   * Where another consumer stopped. A partition that is left out starts at its oldest record.
   *
   * @param offsets the first offset to read, by topic and partition
   */
  record Offsets(Map<String, Map<Integer, Long>> offsets) implements Start {}
}
