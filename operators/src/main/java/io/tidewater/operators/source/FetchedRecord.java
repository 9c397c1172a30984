package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.SideRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record that has been fetched and is about to be decoded.
 *
 * @param unusable why it must not be decoded, if there is a reason
 */
record FetchedRecord(KafkaRecord record, long judgedAt, @Nullable String unusable) {
  private static final String FOREIGN = "foreign";

  static FetchedRecord plain(
      ConsumerRecord<byte[], byte[]> fetched, int epoch, @Nullable PartitionMemory memory) {
    return new FetchedRecord(
        new KafkaRecord(
            fetched.topic(),
            fetched.partition(),
            fetched.offset(),
            epoch,
            fetched.timestamp(),
            fetched.key(),
            fetched.value(),
            memory,
            KafkaRecord.changesKey(fetched.headers())),
        SideRecord.NOT_JUDGED,
        null);
  }

  /**
   * The source record that a side topic's record stands for.
   *
   * @throws SourceStoppedException if it cannot be read or opened
   */
  static FetchedRecord unwrapped(ConsumerRecord<byte[], byte[]> fetched, SideOwner owner) {
    if (SideFormat.isForeign(fetched)) {
      return new FetchedRecord(plain(fetched, 0, null).record, SideRecord.NOT_JUDGED, FOREIGN);
    }
    SideFormat.Stored stored;
    try {
      stored = SideFormat.read(fetched);
    } catch (TopicException e) {
      throw new SourceStoppedException(e.getMessage() + ".");
    }
    if (!stored.isOf(owner)) {
      return new FetchedRecord(
          stored.record().source(), SideRecord.NOT_JUDGED, SideOwner.OTHER_PIPELINE);
    }
    try {
      stored = owner.seal().open(stored);
    } catch (SealException e) {
      throw new SourceStoppedException(String.valueOf(e.getMessage()));
    }
    // Decoded, a record without its value would be taken for a delete.
    return new FetchedRecord(
        stored.record().source(),
        stored.record().judgedAt(),
        stored.omitted() == Omitted.NOTHING ? null : stored.omitted().ignoredAs());
  }

  /**
   * Decodes the record.
   *
   * @throws UnavailableException if it must be tried again later
   * @throws SourceStoppedException if the job must not go past it
   */
  Reading decode(RecordFormat.Decoder decoder) throws UnavailableException {
    Decoded decoded = unusable == null ? decoder.decode(record) : new Decoded.Ignored(unusable);
    if (decoded instanceof Decoded.Row row) {
      return new Reading.Row(
          row.row(),
          row.eventTime(),
          record,
          Lateness.ON_TIME,
          judgedAt,
          row.schema(),
          row.unchanged(),
          row.hasMisfit());
    }
    if (decoded instanceof Decoded.Truncate truncate) {
      return new Reading.Truncate(truncate.version());
    }
    if (decoded instanceof Decoded.Wait wait) {
      throw new UnavailableException(wait.reason(), null);
    }
    if (decoded instanceof Decoded.Stop stop) {
      throw new SourceStoppedException(stop.reason());
    }
    return decoded instanceof Decoded.Dead dead
        ? new Reading.Dead(new SideRecord(record, dead.reason()))
        : new Reading.Ignored(((Decoded.Ignored) decoded).reason());
  }
}
