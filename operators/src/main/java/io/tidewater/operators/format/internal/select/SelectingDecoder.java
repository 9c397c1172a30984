package io.tidewater.operators.format.internal.select;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decodes the records of a {@link Selection}, and ignores the others. */
public final class SelectingDecoder implements RecordFormat.Decoder {
  private static final Decoded NOT_TAKEN = new Decoded.Ignored(FieldMatch.NOT_TAKEN);

  private final RecordFormat.Decoder decoder;
  private final EnvelopeReader envelope;
  private final Encoding.Reader values;
  private final RecordMatcher matcher;
  private final TombstoneOwner owner;
  private final PayloadParser parser = new PayloadParser();
  private final boolean reportsUnreadable;
  private final boolean isChangeLog;
  private final boolean takesTombstones;

  /**
   * Takes the decoder's own readers.
   *
   * @param keys null if Kafka keys are plain text
   */
  public SelectingDecoder(
      Selection selection,
      RowShape shape,
      RecordFormat.Decoder decoder,
      EnvelopeReader envelope,
      Encoding.Reader values,
      Encoding.@Nullable Reader keys) {
    this.decoder = decoder;
    this.envelope = envelope;
    this.values = values;
    this.matcher = selection.newMatcher(values);
    this.owner = new TombstoneOwner(selection, shape, keys);
    this.reportsUnreadable = selection.reportsUnreadable();
    ChangeLog log = shape.changeLog();
    this.isChangeLog = log != null;
    this.takesTombstones =
        shape.deletes() != null
            && (log == null
                ? shape.isOrderedWithoutValue()
                : log.tool() == ChangeLog.Tool.DEBEZIUM);
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    try {
      return record.value() == null ? tombstone(record) : withValue(record);
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    }
  }

  private Decoded withValue(KafkaRecord record) throws UnavailableException {
    try {
      if (!matcher.matches(record)) {
        return passOver(record);
      }
    } catch (BadValueException e) {
      if (isChangeLog && holdsNull(record)) {
        return tombstone(record);
      }
      envelope.passOver(record);
      return reportsUnreadable ? new Decoded.Dead(e.withoutValues().reason()) : NOT_TAKEN;
    }
    if (takesTombstones && isChangeLog) {
      owner.learnFrom(record);
    } else if (takesTombstones && owner.of(record) == TombstoneOwner.Verdict.WIDER) {
      return new Decoded.Dead(
          "its Kafka key has more fields than the table's key, so its tombstone would pass for another table's; add those fields to the key, or order by a column");
    }
    return decoder.decode(record);
  }

  private Decoded tombstone(KafkaRecord record) throws UnavailableException {
    if (!takesTombstones) {
      return passOver(record);
    }
    TombstoneOwner.Verdict verdict = owner.of(record);
    if (verdict == TombstoneOwner.Verdict.OWN) {
      return decoder.decode(record);
    }
    // Compaction leaves a gap where it removes a delete. With no gap, the delete has been read.
    if (verdict == TombstoneOwner.Verdict.OTHER || envelope.followsWithoutGap(record)) {
      return passOver(record);
    }
    if (verdict == TombstoneOwner.Verdict.UNCLEAR) {
      envelope.passOverOthers(record);
      return new Decoded.Dead(
          "it is a Kafka tombstone without its delete, and the topic that its key names does not show whether it is this table's; have the connector's router keep the whole name, and choose by source.table, source.schema or source.name");
    } else if (verdict == TombstoneOwner.Verdict.WIDER) {
      return widerTombstone(record);
    }
    Decoded decoded = decoder.decode(record);
    boolean isOfAnotherType =
        !isChangeLog && verdict == TombstoneOwner.Verdict.ALIKE && decoded instanceof Decoded.Dead;
    return isOfAnotherType ? NOT_TAKEN : decoded;
  }

  private Decoded widerTombstone(KafkaRecord record) throws UnavailableException {
    Decoded passed = passOver(record);
    // Only a key that the file names can have fewer fields than the table's own Kafka keys.
    return isChangeLog && !(decoder instanceof KeyCheckingDecoder)
        ? new Decoded.Dead(
            "it is a Kafka tombstone whose key names no table and has more fields than this table's key, so it may be another table's; set key.enforce.uniqueness=true in the connector's router")
        : passed;
  }

  private Decoded passOver(KafkaRecord record) throws UnavailableException {
    envelope.passOverOthers(record);
    return NOT_TAKEN;
  }

  /** Kafka Connect may wrap a tombstone's null in {@code schema} and {@code payload}. */
  private boolean holdsNull(KafkaRecord record) throws UnavailableException {
    try {
      Payload value = values.skimValue(Objects.requireNonNull(record.value()), record);
      return parser.read(value, cursor -> cursor.isAt(JsonToken.VALUE_NULL));
    } catch (BadValueException e) {
      return false;
    }
  }
}
