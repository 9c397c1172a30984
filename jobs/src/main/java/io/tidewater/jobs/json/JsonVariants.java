package io.tidewater.jobs.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.tidewater.sinks.variant.VariantValues;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantValue;

/** Writes a variant as the JSON that it stands for. */
final class JsonVariants {
  private JsonVariants() {}

  static void write(JsonGenerator json, Variant variant) throws IOException {
    switch (variant.value().type()) {
      case NULL -> json.writeNull();
      case OBJECT -> writeObject(json, variant);
      case ARRAY -> writeArray(json, variant);
      default -> writeScalar(json, scalar(variant.value()));
    }
  }

  private static void writeObject(JsonGenerator json, Variant object) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, Variant> field : VariantValues.fieldsOf(object).entrySet()) {
      json.writeFieldName(field.getKey());
      write(json, field.getValue());
    }
    json.writeEndObject();
  }

  private static void writeArray(JsonGenerator json, Variant array) throws IOException {
    VariantArray elements = array.value().asArray();
    json.writeStartArray();
    for (int index = 0; index < elements.numElements(); index++) {
      write(json, Variant.of(array.metadata(), elements.get(index)));
    }
    json.writeEndArray();
  }

  private static void writeScalar(JsonGenerator json, Object value) throws IOException {
    if (value instanceof Double number && Double.isFinite(number)) {
      // Java 17 prints some with more digits than their record had.
      json.writeNumber(NumberOutput.toString(number.doubleValue(), true));
    } else {
      JsonScalars.write(json, value);
    }
  }

  private static Object scalar(VariantValue value) {
    Object stored = value.asPrimitive().get();
    return switch (value.type()) {
      case DATE -> DateTimeUtil.dateFromDays((Integer) stored);
      case TIME -> DateTimeUtil.timeFromMicros((Long) stored);
      case TIMESTAMPTZ -> DateTimeUtil.timestamptzFromMicros((Long) stored);
      case TIMESTAMPNTZ -> DateTimeUtil.timestampFromMicros((Long) stored);
      case TIMESTAMPTZ_NANOS -> DateTimeUtil.timestamptzFromNanos((Long) stored);
      case TIMESTAMPNTZ_NANOS -> DateTimeUtil.timestampFromNanos((Long) stored);
      default -> stored;
    };
  }
}
