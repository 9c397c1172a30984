package io.tidewater.sinks.variant;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Map;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder.FieldEntry;
import org.apache.flink.types.variant.VariantTypeException;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonFactory;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonParser;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonToken;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.io.NumberOutput;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;

/** Variants as JSON text. A date, a time or bytes in a variant become a string. */
public final class VariantJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int MAX_DIGITS = 38;

  private VariantJson() {}

  /** The text, with each object's fields in the order of their names. */
  public static String text(BinaryVariant variant) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(json, VariantValues.toIceberg(variant));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /**
   * Reads such a text. Flink's own parser would round long numbers.
   *
   * @throws IllegalArgumentException if no variant holds it exactly; the message quotes nothing
   */
  public static BinaryVariant parse(String text) {
    try (JsonParser json = JSON.createParser(text)) {
      BinaryVariantInternalBuilder out = new BinaryVariantInternalBuilder(false);
      if (json.nextToken() != null) {
        append(json, out);
        if (json.nextToken() == null) {
          return out.build();
        }
      }
    } catch (IOException | VariantTypeException quotesTheText) {
      // It is refused below.
    }
    throw new IllegalArgumentException(
        "it is not one JSON value of at most 16 MiB with unique names");
  }

  private static void write(JsonGenerator json, Variant variant) throws IOException {
    VariantValue value = variant.value();
    switch (value.type()) {
      case NULL -> json.writeNull();
      case OBJECT -> {
        json.writeStartObject();
        for (Map.Entry<String, Variant> field : VariantValues.fieldsOf(variant).entrySet()) {
          json.writeFieldName(field.getKey());
          write(json, field.getValue());
        }
        json.writeEndObject();
      }
      case ARRAY -> {
        json.writeStartArray();
        for (int i = 0; i < value.asArray().numElements(); i++) {
          write(json, Variant.of(variant.metadata(), value.asArray().get(i)));
        }
        json.writeEndArray();
      }
      default -> writeScalar(json, value.type(), value.asPrimitive().get());
    }
  }

  private static void writeScalar(JsonGenerator json, PhysicalType type, Object value)
      throws IOException {
    if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
      json.writeString(value.toString());
      return;
    }
    switch (type) {
      case BOOLEAN_TRUE, BOOLEAN_FALSE -> json.writeBoolean((Boolean) value);
      case INT8, INT16, INT32, INT64, FLOAT -> json.writeNumber(value.toString());
      case DOUBLE -> json.writeNumber(NumberOutput.toString((double) (Double) value, true));
      case DECIMAL4, DECIMAL8, DECIMAL16 -> json.writeNumber(((BigDecimal) value).toPlainString());
      case BINARY -> json.writeBinary(ByteBuffers.toByteArray((ByteBuffer) value));
      case DATE -> json.writeString(DateTimeUtil.daysToIsoDate((Integer) value));
      case TIME -> json.writeString(DateTimeUtil.microsToIsoTime((Long) value));
      case TIMESTAMPNTZ -> json.writeString(DateTimeUtil.microsToIsoTimestamp((Long) value));
      case TIMESTAMPNTZ_NANOS -> json.writeString(DateTimeUtil.nanosToIsoTimestamp((Long) value));
      case TIMESTAMPTZ ->
          json.writeString(Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS).toString());
      case TIMESTAMPTZ_NANOS -> json.writeString(Instant.EPOCH.plusNanos((Long) value).toString());
      default -> json.writeString(value.toString());
    }
  }

  // The parser's limit on nesting bounds the recursion.
  private static void append(JsonParser json, BinaryVariantInternalBuilder out) throws IOException {
    int start = out.getWritePos();
    switch (json.currentToken()) {
      case START_OBJECT -> {
        ArrayList<FieldEntry> fields = new ArrayList<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
          fields.add(new FieldEntry(name, out.addKey(name), out.getWritePos() - start));
          json.nextToken();
          append(json, out);
        }
        out.finishWritingObject(start, fields);
      }
      case START_ARRAY -> {
        ArrayList<Integer> offsets = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          offsets.add(out.getWritePos() - start);
          append(json, out);
        }
        out.finishWritingArray(start, offsets);
      }
      case VALUE_STRING -> out.appendString(json.getText());
      case VALUE_TRUE, VALUE_FALSE -> out.appendBoolean(json.getBooleanValue());
      case VALUE_NULL -> out.appendNull();
      default -> appendNumber(json, out);
    }
  }

  private static void appendNumber(JsonParser json, BinaryVariantInternalBuilder out)
      throws IOException {
    String text = json.getText();
    if (json.currentToken() == JsonToken.VALUE_NUMBER_INT
        && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      out.appendNumeric(json.getLongValue());
      return;
    }
    BigDecimal exact = json.getDecimalValue();
    double near = Double.parseDouble(text);
    boolean isDouble =
        Double.isFinite(near)
            && new BigDecimal(NumberOutput.toString(near, true)).compareTo(exact) == 0;
    boolean isDecimal =
        exact.scale() <= MAX_DIGITS
            && exact.precision() - Math.min(0L, exact.scale()) <= MAX_DIGITS;
    // Only a double is printed with an exponent, or as a negative zero.
    if (isDouble && (!isDecimal || text.contains("E") || text.equals("-0.0"))) {
      out.appendDouble(near);
    } else if (isDecimal) {
      out.appendDecimal(exact.setScale(Math.max(0, exact.scale())));
    } else {
      throw new IllegalArgumentException("it has a number that a variant cannot hold exactly");
    }
  }
}
