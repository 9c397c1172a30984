package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a reader what came before its first record, where no memory of the partition was stored. It
 * is asked seldom, and may take long.
 */
public interface EarlierPositions extends Serializable {
  /** For a job that keeps none. */
  EarlierPositions NONE = List::of;

  /**
   * A row or a delete that the table has.
   *
   * @param committedAt in epoch milliseconds; {@code Decoded.NO_EVENT_TIME} if it is not known
   */
  record Stored(
      String topic,
      int partition,
      long offset,
      String position,
      long committedAt,
      boolean isSnapshot) {}

  /** A record, and its value out of its encoding. */
  record Read(KafkaRecord record, @Nullable Payload value, boolean isOfOthers) {
    /** One that the table takes. */
    public Read(KafkaRecord record, @Nullable Payload value) {
      this(record, value, false);
    }
  }

  /** For each partition, the highest of its changes and of its snapshot rows. */
  List<Stored> highest() throws UnavailableException;

  /** The last records that an earlier run read before this one, if Kafka still has them. */
  default List<Read> before(KafkaRecord record) throws UnavailableException {
    return List.of();
  }
}
