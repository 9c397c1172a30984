package io.tidewater.operators.side;

import io.tidewater.operators.decode.KafkaRecord;

/**
 * A source record in a side topic, with the reason why.
 *
 * @param judgedAt the watermark by which it was late, which tells the windows that lack it
 */
public record SideRecord(KafkaRecord source, String reason, long judgedAt) {

  /** For a record that the live job has put into no window: a dead letter, replayed or not. */
  public static final long NOT_JUDGED = Long.MAX_VALUE;

  /** A record that was not set aside for being late. */
  public SideRecord(KafkaRecord source, String reason) {
    this(source, reason, NOT_JUDGED);
  }
}
