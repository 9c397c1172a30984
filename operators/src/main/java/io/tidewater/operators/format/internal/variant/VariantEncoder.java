package io.tidewater.operators.format.internal.variant;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder.FieldEntry;
import org.apache.flink.types.variant.VariantTypeException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a variant of a value in a payload, or refuses to if that would alter it. Flink's builder
 * lays out the bytes. Its own JSON parser is not used, because that rounds long numbers to doubles
 * and replaces half of a surrogate pair. An instance serves one thread.
 */
public final class VariantEncoder {
  private @Nullable PayloadParser parser;

  /** Reads from the value's first token to its last. */
  public BinaryVariant encode(ValueCursor cursor, FieldFilter filter)
      throws IOException, BadValueException {
    BinaryVariantInternalBuilder out = new BinaryVariantInternalBuilder(false);
    BinaryVariant variant;
    try {
      append(cursor, filter, out);
      variant = out.build();
    } catch (VariantTypeException pastItsLimit) {
      throw tooLarge();
    }
    requireSize(variant.getValue().length + variant.getMetadata().length);
    return variant;
  }

  /** The same for a whole payload. Null if that is a null. */
  public @Nullable BinaryVariant encode(Payload value, FieldFilter filter)
      throws BadValueException {
    if (parser == null) {
      parser = new PayloadParser();
    }
    return parser
        .read(
            value,
            cursor ->
                cursor.isAt(JsonToken.VALUE_NULL)
                    ? Optional.<BinaryVariant>empty()
                    : Optional.of(encode(cursor, filter)))
        .orElse(null);
  }

  /** The same for the JSON that a string holds. */
  public @Nullable BinaryVariant parse(String json, FieldFilter filter) throws BadValueException {
    StrictUtf8.requireEncodable(json);
    return encode(JsonPayload.of(json.getBytes(UTF_8)), filter);
  }

  // The payload's limit on nesting bounds the recursion.
  private static void append(
      ValueCursor cursor, FieldFilter filter, BinaryVariantInternalBuilder out)
      throws IOException, BadValueException {
    switch (cursor.token()) {
      case START_OBJECT -> appendObject(cursor, filter, out);
      case START_ARRAY -> appendArray(cursor, filter, out);
      default -> VariantScalars.append(cursor, filter, out);
    }
    requireSize(out.getWritePos());
  }

  private static void appendObject(
      ValueCursor cursor, FieldFilter filter, BinaryVariantInternalBuilder out)
      throws IOException, BadValueException {
    int start = out.getWritePos();
    Set<String> names = new HashSet<>();
    ArrayList<FieldEntry> fields = new ArrayList<>();
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      FieldFilter inField = filter.inField(name);
      cursor.next();
      if (inField == null) {
        cursor.skipChildren();
        continue;
      }
      StrictUtf8.requireEncodable(name);
      if (!names.add(name)) {
        throw new BadValueException("the field is given twice");
      }
      fields.add(new FieldEntry(name, out.addKey(name), out.getWritePos() - start));
      append(cursor, inField, out);
    }
    out.finishWritingObject(start, fields);
  }

  private static void appendArray(
      ValueCursor cursor, FieldFilter filter, BinaryVariantInternalBuilder out)
      throws IOException, BadValueException {
    int start = out.getWritePos();
    ArrayList<Integer> offsets = new ArrayList<>();
    while (cursor.next() != JsonToken.END_ARRAY) {
      offsets.add(out.getWritePos() - start);
      append(cursor, filter, out);
    }
    out.finishWritingArray(start, offsets);
  }

  private static void requireSize(int bytes) throws BadValueException {
    if (bytes >= RecordLimits.VARIANT_BYTES) {
      throw tooLarge();
    }
  }

  private static BadValueException tooLarge() {
    return new BadValueException(
        "past a limit: a variant must take less than "
            + (RecordLimits.VARIANT_BYTES >> 20)
            + " MiB; read the field in parts, or leave it to _extra");
  }
}
