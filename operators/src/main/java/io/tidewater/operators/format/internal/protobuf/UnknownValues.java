package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The fields of a parsed message that its schema lacks. Each is written as a list under a name such
 * as {@code #7}, with an object for each value that says how it was encoded.
 */
final class UnknownValues {
  private record Encoded(String kind, TypedValue value) {}

  private final SortedMap<Integer, List<Encoded>> byNumber = new TreeMap<>();

  void add(int number, String kind, TypedValue value) {
    byNumber.computeIfAbsent(number, unused -> new ArrayList<>()).add(new Encoded(kind, value));
  }

  void write(ValueWriter out) throws IOException {
    for (Map.Entry<Integer, List<Encoded>> field : byNumber.entrySet()) {
      out.name(SourceFields.UNNAMED + field.getKey());
      out.startArray();
      for (Encoded each : field.getValue()) {
        out.startObject();
        out.name(each.kind());
        out.value(each.value());
        out.endObject();
      }
      out.endArray();
    }
  }
}
