package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldNames;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says which message a key or a value was written as. An instance serves one thread. */
public interface MessageSource {
  /**
   * A message, and its other versions.
   *
   * @param versions starts again at the newest with each call
   */
  record Found(WrittenMessage message, Supplier<FieldNames.Versions> versions) {}

  /** What stands before the message; null if nothing does. */
  @Nullable ProtobufFrame frameOf(byte[] bytes, @Nullable KafkaRecord record, SchemaRole role)
      throws BadValueException;

  /** Takes a frame that this gave, and the subject of its record's topic if that is known. */
  Found find(@Nullable ProtobufFrame frame, @Nullable String subject)
      throws BadValueException, UnavailableException;
}
