package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.JsonTextWriter;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a field's value as {@link WireParser} leaves it: its column type, and the way to
 * typed values.
 */
record ValuePlan(ColumnType type, Writer writer) {
  /** Writes one value. */
  interface Writer {
    void write(Object parsed, ValueWriter out) throws IOException, BadValueException;
  }

  /** Gives the one value that a message stands for. */
  interface Conversion {
    TypedValue of(@Nullable Object[] slots) throws BadValueException;
  }

  static ValuePlan scalar(ColumnType type) {
    return new ValuePlan(type, (parsed, out) -> out.value((TypedValue) parsed));
  }

  static ValuePlan converted(ColumnType type, Conversion conversion) {
    return new ValuePlan(type, (parsed, out) -> out.value(conversion.of((Object[]) parsed)));
  }

  /** A string of JSON, unless it is already a part of such a string. */
  static ValuePlan jsonText(Writer value) {
    return new ValuePlan(
        ColumnType.Simple.STRING,
        (parsed, out) -> {
          if (out instanceof JsonTextWriter) {
            value.write(parsed, out);
          } else {
            JsonTextWriter text = new JsonTextWriter(RecordLimits.RECORD_BYTES);
            value.write(parsed, text);
            out.value(new TypedValue.StringValue(text.finish()));
          }
        });
  }

  ValuePlan inList() {
    return new ValuePlan(
        new ColumnType.ListOf(type),
        (parsed, out) -> {
          out.startArray();
          for (Object element : (List<?>) parsed) {
            writer.write(element, out);
          }
          out.endArray();
        });
  }

  /** A map, from a list of entries. Of those with the same key, the last counts. */
  static ValuePlan map(FieldPlan key, FieldPlan value) {
    return new ValuePlan(
        new ColumnType.MapOf(key.value.type(), value.value.type()),
        (parsed, out) -> {
          Map<String, @Nullable Object> entries = new LinkedHashMap<>();
          for (Object each : (List<?>) parsed) {
            Object[] entry = (Object[]) each;
            entries.put(key.valueIn(entry).text(), entry[value.slot]);
          }
          out.startObject();
          for (Map.Entry<String, @Nullable Object> entry : entries.entrySet()) {
            out.name(entry.getKey());
            value.writeOrDefault(entry.getValue(), out);
          }
          out.endObject();
        });
  }
}
