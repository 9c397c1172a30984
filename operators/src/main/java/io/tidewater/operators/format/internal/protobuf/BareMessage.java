package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.numbers.FieldNames;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import org.jspecify.annotations.Nullable;

/** Records that are one known message, with nothing before it. */
public record BareMessage(WrittenMessage message) implements MessageSource {
  @Override
  public @Nullable ProtobufFrame frameOf(
      byte[] bytes, @Nullable KafkaRecord record, SchemaRole role) throws BadValueException {
    // No field has the number 0.
    if (bytes.length > 0 && (bytes[0] == 0 || bytes[0] == 1)) {
      throw new BadValueException(
          "expected bare Protobuf, but it begins as the Confluent wire format does; for that, set source.schema-registry in place of source.protobuf");
    }
    return null;
  }

  @Override
  public Found find(@Nullable ProtobufFrame frame, @Nullable String subject) {
    return new Found(message, () -> FieldNames.Versions.NONE);
  }
}
