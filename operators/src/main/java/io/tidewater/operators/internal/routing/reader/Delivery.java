package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.source.Chunk;
import io.tidewater.operators.source.DeadLetterTally;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the fetcher hands to the task's thread for one route. */
sealed interface Delivery {
  int id();

  /**
   * Some records of a partition, or only news of it.
   *
   * @param tally the dead letters among the chunk's records, as the limit on them counts them
   */
  record Records(int id, TopicPartition partition, Chunk chunk, @Nullable DeadLetterTally tally)
      implements Delivery {}

  record Failure(int id, RouteStop stop) implements Delivery {}
}
