package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.SourceFields;
import java.util.Comparator;

/**
 * The fields that a topic's rows had at one of its records.
 *
 * @param committedAt when the source wrote the row, in epoch milliseconds
 * @param timestamp Kafka's
 */
public record FieldsSeen(
    String topic, long committedAt, long timestamp, long offset, SourceFields fields) {

  /** In the order of the source, as far as records of different partitions tell it. */
  public static final Comparator<FieldsSeen> OLDEST_FIRST =
      Comparator.comparingLong(FieldsSeen::committedAt)
          .thenComparingLong(FieldsSeen::timestamp)
          .thenComparingLong(FieldsSeen::offset);
}
