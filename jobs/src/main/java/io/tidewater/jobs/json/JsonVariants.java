package io.tidewater.jobs.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;

/** Writes a variant as the JSON that it stands for. */
final class JsonVariants {
  private JsonVariants() {}

  static void write(JsonGenerator json, VariantValue value) throws IOException {
    switch (value.type()) {
      case NULL -> json.writeNull();
      case OBJECT -> writeObject(json, value.asObject());
      case ARRAY -> writeArray(json, value.asArray());
      default -> JsonScalars.write(json, scalar(value));
    }
  }

  private static void writeObject(JsonGenerator json, VariantObject object) throws IOException {
    json.writeStartObject();
    for (String name : object.fieldNames()) {
      json.writeFieldName(name);
      write(json, object.get(name));
    }
    json.writeEndObject();
  }

  private static void writeArray(JsonGenerator json, VariantArray array) throws IOException {
    json.writeStartArray();
    for (int index = 0; index < array.numElements(); index++) {
      write(json, array.get(index));
    }
    json.writeEndArray();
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
