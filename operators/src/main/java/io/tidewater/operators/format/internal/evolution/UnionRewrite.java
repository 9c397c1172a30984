package io.tidewater.operators.format.internal.evolution;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.function.Function;

/** Copies the JSON value that a parser stands at, and changes its form. */
interface UnionRewrite {
  /** Numbers keep their spelling. */
  UnionRewrite COPY =
      (in, out) -> {
        int depth = 0;
        do {
          JsonToken token = in.currentToken();
          if (token.isNumeric()) {
            out.writeNumber(in.getText());
          } else {
            out.copyCurrentEvent(in);
          }
          depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        } while (depth > 0 && in.nextToken() != null);
      };

  /** The value is not null. */
  void apply(JsonParser in, JsonGenerator out) throws IOException;

  default void applyUnlessNull(JsonParser in, JsonGenerator out) throws IOException {
    if (in.hasToken(JsonToken.VALUE_NULL)) {
      out.writeNull();
    } else {
      apply(in, out);
    }
  }

  static UnionRewrite ofFields(Function<String, UnionRewrite> fields) {
    return (in, out) -> {
      out.writeStartObject();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        out.writeFieldName(name);
        fields.apply(name).applyUnlessNull(in, out);
      }
      out.writeEndObject();
    };
  }

  static UnionRewrite ofElements(UnionRewrite element) {
    return (in, out) -> {
      out.writeStartArray();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        element.applyUnlessNull(in, out);
      }
      out.writeEndArray();
    };
  }

  /** Makes the value the only field of an object. */
  static UnionRewrite wrapping(String name, UnionRewrite value) {
    return (in, out) -> {
      out.writeStartObject();
      out.writeFieldName(name);
      value.apply(in, out);
      out.writeEndObject();
    };
  }

  /** Makes the value the only element of an array. */
  static UnionRewrite inList(UnionRewrite value) {
    return (in, out) -> {
      out.writeStartArray();
      value.apply(in, out);
      out.writeEndArray();
    };
  }

  /**
   * Takes an object of one field. If that has this name, its value takes the object's place.
   *
   * @param others writes the value of a field of any other name
   */
  static UnionRewrite unwrapping(
      String name, UnionRewrite value, Function<String, UnionRewrite> others) {
    return (in, out) -> {
      String only = in.nextFieldName();
      in.nextToken();
      (only.equals(name) ? value : others.apply(only)).applyUnlessNull(in, out);
      in.nextToken();
    };
  }
}
