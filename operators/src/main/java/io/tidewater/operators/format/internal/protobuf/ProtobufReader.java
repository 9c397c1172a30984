package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.protobuf.ProtobufPlans.Use;
import io.tidewater.operators.format.internal.redact.Blanker;
import io.tidewater.operators.format.internal.redact.Blanker.Piece;
import io.tidewater.operators.format.internal.redact.Blanks;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.text.StrictUtf8;

/** Reads keys or values that are Protobuf messages, with or without a frame. */
public final class ProtobufReader implements Encoding.Reader, Blanker {
  private final MessageSource source;
  private final ProtobufPlans plans;
  private final StrictUtf8 utf8 = new StrictUtf8();

  public ProtobufReader(MessageSource source, FieldRules rules) {
    this.source = source;
    this.plans = new ProtobufPlans(source, rules, System::nanoTime);
  }

  @Override
  public Payload read(byte[] bytes) throws BadValueException, UnavailableException {
    return read(
        bytes,
        new Use(source.frameOf(bytes, null, SchemaRole.VALUE), null, SchemaRole.VALUE, false));
  }

  @Override
  public Payload readValue(byte[] value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return read(value, useOf(value, record, SchemaRole.VALUE));
  }

  @Override
  public Payload skimValue(byte[] value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return read(
        value,
        new Use(
            source.frameOf(value, record, SchemaRole.VALUE),
            record.topic(),
            SchemaRole.VALUE,
            true));
  }

  @Override
  public Payload readKey(byte[] key, KafkaRecord record)
      throws BadValueException, UnavailableException {
    return read(key, useOf(key, record, SchemaRole.KEY));
  }

  @Override
  public byte[] blank(byte[] bytes, KafkaRecord record, Piece part, Blanks blanks)
      throws BadValueException, UnavailableException {
    Use use = useOf(bytes, record, part == Piece.KEY ? SchemaRole.KEY : SchemaRole.VALUE);
    return ProtobufBlanks.apply(
        plans.of(use).message, bytes, use.frame() == null ? 0 : use.frame().start(), blanks);
  }

  private Use useOf(byte[] bytes, KafkaRecord record, SchemaRole role) throws BadValueException {
    return new Use(source.frameOf(bytes, record, role), record.topic(), role, false);
  }

  private Payload read(byte[] bytes, Use use) throws BadValueException, UnavailableException {
    RecordLimits.requireRecordSize(bytes);
    ProtobufFrame frame = use.frame();
    try {
      return plans.of(use).read(bytes, frame == null ? 0 : frame.start(), utf8);
    } catch (BadValueException e) {
      throw e.at(frame == null ? "Protobuf" : "Protobuf schema " + frame.id());
    }
  }
}
