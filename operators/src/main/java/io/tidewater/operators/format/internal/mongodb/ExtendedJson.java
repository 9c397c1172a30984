package io.tidewater.operators.format.internal.mongodb;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueCursor;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads MongoDB's extended JSON, in its strict, canonical or relaxed form. A wrapper such as {@code
 * {"$numberLong": "1"}} becomes the value that it stands for. One for which no column type exists,
 * such as {@code $regex}, stays an object. An instance serves one thread.
 */
public final class ExtendedJson {
  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d{0,99})(\\.\\d{1,99})?([eE][-+]?\\d{1,4})?");
  private static final Set<String> WRAPPERS =
      Set.of(
          "$oid",
          "$symbol",
          "$uuid",
          "$numberInt",
          "$numberLong",
          "$numberDouble",
          "$numberDecimal",
          "$date",
          "$binary",
          "$undefined");

  private final PayloadParser parser = new PayloadParser();

  /** The document that a string holds. */
  public Payload read(String text) throws BadValueException {
    return read(JsonPayload.of(StrictUtf8.encode(text.toCharArray(), 0, text.length())));
  }

  /** The same for a document that is not in a string. */
  public Payload read(Payload document) throws BadValueException {
    return parser.read(
        document,
        cursor -> {
          if (!cursor.isAt(JsonToken.START_OBJECT)) {
            throw PayloadParser.expected("a document", cursor);
          }
          TypedPayloadBuilder out = new TypedPayloadBuilder();
          copy(cursor, out);
          return out.build(null, SourceFields.UNKNOWN);
        });
  }

  /** The limit on nesting bounds the recursion. */
  private static void copy(ValueCursor in, ValueWriter out) throws IOException, BadValueException {
    if (in.isAt(JsonToken.START_ARRAY)) {
      out.startArray();
      while (in.next() != JsonToken.END_ARRAY) {
        copy(in, out);
      }
      out.endArray();
    } else if (in.isAt(JsonToken.START_OBJECT)) {
      copyObject(in, out);
    } else {
      out.copy(in);
    }
  }

  private static void copyObject(ValueCursor in, ValueWriter out)
      throws IOException, BadValueException {
    String name = in.nextName();
    if (name != null && WRAPPERS.contains(name)) {
      Map<String, String> parts = new HashMap<>();
      collect(name, in, parts, 0);
      if (name.equals("$undefined")) {
        out.nullValue();
      } else {
        out.value(valueOf(name, parts));
      }
      return;
    }
    out.startObject();
    for (; name != null; name = in.nextName()) {
      out.name(name);
      in.next();
      copy(in, out);
    }
    out.endObject();
  }

  /** Reads to the end of a wrapper, and gives the texts of its scalars by their own names. */
  private static void collect(
      @Nullable String first, ValueCursor in, Map<String, String> parts, int depth)
      throws IOException, BadValueException {
    for (String name = first; name != null; name = in.nextName()) {
      JsonToken token = in.next();
      if (token == JsonToken.START_OBJECT && depth == 0) {
        collect(in.nextName(), in, parts, 1);
      } else if (!token.isScalarValue()
          || token == JsonToken.VALUE_NULL
          || parts.size() == 2
          || parts.put(name, in.text()) != null) {
        throw new BadValueException("a value is not extended JSON");
      }
    }
  }

  private static TypedValue valueOf(String wrapper, Map<String, String> parts)
      throws BadValueException {
    String text =
        parts.getOrDefault(wrapper, parts.get(wrapper.equals("$date") ? "$numberLong" : "base64"));
    try {
      if (text != null && (parts.size() == 1 || wrapper.equals("$binary"))) {
        return switch (wrapper) {
          case "$oid", "$symbol", "$uuid" -> TypedValue.Literal.string(text);
          case "$date" ->
              new TypedValue.TimestampValue(millisOf(text), TimeUnit.MILLISECONDS, true);
          case "$binary" ->
              binary(
                  Base64.getDecoder().decode(text),
                  parts.getOrDefault("$type", parts.get("subType")));
          default -> number(text);
        };
      }
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      // Its message quotes the text.
    }
    throw new BadValueException("a " + wrapper + " is not extended JSON");
  }

  private static long millisOf(String text) {
    return text.contains("T")
        ? OffsetDateTime.parse(text).toInstant().toEpochMilli()
        : Long.parseLong(text);
  }

  private static TypedValue binary(byte[] bytes, @Nullable String subtype) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return bytes.length == 2 * Long.BYTES && ("04".equals(subtype) || "4".equals(subtype))
        ? new TypedValue.UuidValue(new UUID(halves.getLong(), halves.getLong()))
        : new TypedValue.BytesValue(bytes);
  }

  /** It keeps its digits. NaN and the infinities stay text, for which JSON has no number. */
  private static TypedValue number(String text) {
    Matcher number = NUMBER.matcher(text);
    if (!number.matches()) {
      return TypedValue.Literal.string(text);
    }
    boolean isWhole = number.group(1) == null && number.group(2) == null;
    return new TypedValue.Literal(
        isWhole ? JsonToken.VALUE_NUMBER_INT : JsonToken.VALUE_NUMBER_FLOAT, text);
  }
}
