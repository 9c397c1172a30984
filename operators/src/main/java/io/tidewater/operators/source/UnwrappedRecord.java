package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.SideRecord;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The source record that a side topic's record stands for.
 *
 * @param unusable why it must not be decoded, if there is a reason
 */
@Internal
public record UnwrappedRecord(KafkaRecord record, long judgedAt, @Nullable String unusable) {
  private static final String FOREIGN = "foreign";

  /**
   * Takes the source record out, and opens its seal if it is the owner's.
   *
   * @throws SourceStoppedException if it cannot be read or opened
   */
  public static UnwrappedRecord of(ConsumerRecord<byte[], byte[]> fetched, SideOwner owner) {
    return SideFormat.isForeign(fetched)
        ? new UnwrappedRecord(KafkaRecord.of(fetched, 0, null), SideRecord.NOT_JUDGED, FOREIGN)
        : of(read(fetched), owner);
  }

  /** Reads a record that Tidewater wrote, whoever it belongs to. */
  public static SideFormat.Stored read(ConsumerRecord<byte[], byte[]> fetched) {
    try {
      return SideFormat.read(fetched);
    } catch (TopicException e) {
      throw new SourceStoppedException(e.getMessage() + ".");
    }
  }

  private static UnwrappedRecord of(SideFormat.Stored stored, SideOwner owner) {
    if (!stored.isOf(owner)) {
      return new UnwrappedRecord(
          stored.record().source(), SideRecord.NOT_JUDGED, SideOwner.OTHER_PIPELINE);
    }
    try {
      stored = owner.seal().open(stored);
    } catch (SealException e) {
      throw new SourceStoppedException(String.valueOf(e.getMessage()));
    }
    // Decoded, a record without its value would be taken for a delete.
    return new UnwrappedRecord(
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
  public Reading decode(RecordFormat.Decoder decoder) throws UnavailableException {
    Decoded decoded = unusable == null ? decoder.decode(record) : new Decoded.Ignored(unusable);
    return Reading.of(decoded, record, judgedAt);
  }
}
