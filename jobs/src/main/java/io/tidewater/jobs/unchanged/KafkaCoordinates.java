package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a version of a row came from in Kafka. */
record KafkaCoordinates(String topic, int partition, int epoch, long offset) {
  /** Of a row that no record of the source gave, such as a backfill's. */
  static final KafkaCoordinates NOWHERE = new KafkaCoordinates("", -1, -1, -1);

  static KafkaCoordinates of(KafkaRecord record) {
    return new KafkaCoordinates(
        record.topic(), record.partition(), record.epoch(), record.offset());
  }

  /** From the values of a row's columns, by name. */
  static KafkaCoordinates of(Function<String, @Nullable Object> row) {
    Object topic = row.apply(SystemColumns.TOPIC.name());
    return topic != null
            && row.apply(SystemColumns.PARTITION.name()) instanceof Number partition
            && row.apply(SystemColumns.EPOCH.name()) instanceof Number epoch
            && row.apply(SystemColumns.OFFSET.name()) instanceof Long offset
        ? new KafkaCoordinates(topic.toString(), partition.intValue(), epoch.intValue(), offset)
        : NOWHERE;
  }

  boolean sharesLogWith(KafkaCoordinates other) {
    return topic.equals(other.topic) && partition == other.partition && epoch == other.epoch;
  }

  boolean isBefore(KafkaCoordinates other) {
    return sharesLogWith(other) && offset < other.offset;
  }

  /** Whether this is in the log of one of the two, and no offset puts it outside them. */
  boolean mayLieBetween(KafkaCoordinates first, KafkaCoordinates last) {
    return (sharesLogWith(first) || sharesLogWith(last))
        && (!sharesLogWith(first) || offset > first.offset)
        && (!sharesLogWith(last) || offset < last.offset);
  }

  @Override
  public String toString() {
    return "offset %d of %s-%d".formatted(offset, topic, partition);
  }
}
