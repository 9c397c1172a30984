package io.tidewater.jobs.backfill;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts a row's columns and its {@code _extra} together again, as the record that they were. */
final class ExtraMerge {
  private static final JsonFactory JSON = new JsonFactory();

  private sealed interface Node {}

  private record Fields(Map<String, Node> byName) implements Node {}

  private record Elements(List<Node> all) implements Node {}

  /** A number stays text, so that it keeps its spelling. */
  private record Scalar(JsonToken token, String text) implements Node {}

  private ExtraMerge() {}

  /** Both are JSON objects. Where both have a value, {@code _extra} has the exact one. */
  static byte[] of(byte[] columns, String extra) throws IOException {
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    try (JsonParser row = JSON.createParser(columns);
        JsonParser kept = JSON.createParser(extra);
        JsonGenerator out = JSON.createGenerator(merged)) {
      row.nextToken();
      kept.nextToken();
      write(merge(read(row), read(kept)), out);
    }
    return merged.toByteArray();
  }

  private static Node merge(Node column, Node kept) {
    if (column instanceof Fields own && kept instanceof Fields more) {
      Set<String> columns = Set.copyOf(own.byName.keySet());
      more.byName.forEach(
          (name, value) -> own.byName.merge(spelt(name, columns), value, ExtraMerge::merge));
      return own;
    }
    if (column instanceof Elements own
        && kept instanceof Elements more
        && more.all.size() <= own.all.size()) {
      for (int i = 0; i < more.all.size(); i++) {
        own.all.set(i, merge(own.all.get(i), more.all.get(i)));
      }
      return own;
    }
    return kept instanceof Scalar scalar && scalar.token == JsonToken.VALUE_NULL ? column : kept;
  }

  /** A record may have written a column's name in another letter case. */
  private static String spelt(String name, Set<String> columns) {
    return columns.contains(name)
        ? name
        : columns.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  // The parser's limit on nesting bounds the recursion.
  private static Node read(JsonParser parser) throws IOException {
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      Map<String, Node> fields = new LinkedHashMap<>();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        fields.put(name, read(parser));
      }
      return new Fields(fields);
    }
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      List<Node> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(read(parser));
      }
      return new Elements(elements);
    }
    return new Scalar(parser.currentToken(), parser.getText());
  }

  private static void write(Node node, JsonGenerator out) throws IOException {
    if (node instanceof Fields fields) {
      out.writeStartObject();
      for (Map.Entry<String, Node> field : fields.byName.entrySet()) {
        out.writeFieldName(field.getKey());
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else if (node instanceof Elements elements) {
      out.writeStartArray();
      for (Node element : elements.all) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (((Scalar) node).token == JsonToken.VALUE_STRING) {
      out.writeString(((Scalar) node).text);
    } else {
      out.writeRawValue(((Scalar) node).text);
    }
  }
}
