package io.tidewater.operators.format.internal.avro;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.TypedPayload;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import org.apache.avro.Schema.Field;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.io.parsing.ResolvingGrammarGenerator;
import org.apache.avro.util.internal.Accessor;

/**
 * Gives a field's default the same form as its other values, by encoding it and reading it back.
 */
final class AvroDefaults {
  private AvroDefaults() {}

  static boolean isNull(Field field) {
    return Accessor.defaultValue(field).isNull();
  }

  /** Reads nothing and writes null. */
  static CompiledSchema none(CompiledSchema values) {
    return new CompiledSchema(values.type(), (in, out) -> out.nullValue());
  }

  /** Reads nothing and writes the default; empty if that is not a value of the field's type. */
  static Optional<CompiledSchema> of(Field field, CompiledSchema values) {
    // GenericData's way to a default would load any class that the schema names.
    JsonNode given = Accessor.defaultValue(field);
    try {
      if (!field.schema().isValidDefault(given)) {
        return Optional.empty();
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      ResolvingGrammarGenerator.encode(
          EncoderFactory.get().directBinaryEncoder(bytes, null), field.schema(), given);
      AvroDatum datum = new AvroDatum(bytes.toByteArray(), 0, new StrictUtf8());
      TypedPayloadBuilder builder = new TypedPayloadBuilder();
      values.copier().copy(datum, builder);
      TypedPayload value = builder.build(null, null);
      return Optional.of(new CompiledSchema(values.type(), (in, out) -> out.copy(value)));
    } catch (IOException | BadValueException | RuntimeException | StackOverflowError e) {
      // The stack overflows on a recursive record whose default contains itself.
      return Optional.empty();
    }
  }
}
