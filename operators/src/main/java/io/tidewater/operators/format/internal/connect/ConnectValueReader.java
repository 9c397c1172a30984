package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.connect.ConnectSchema.ArrayOf;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Default;
import io.tidewater.operators.format.internal.connect.ConnectSchema.MapOf;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Member;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Scalar;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Struct;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.values.StrictJson;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Objects;

/** Rewrites one value of Connect's JSON as a {@link Payload} with a schema spells it. */
final class ConnectValueReader {
  private static final int PATH_CHARACTERS = 300;

  private final JsonParser in;
  private final JsonGenerator out;
  private final Output output;

  // The parser's own path would show the keys of maps, which are data.
  private final Deque<String> path = new ArrayDeque<>();

  private ConnectValueReader(JsonParser in, JsonGenerator out, Output output) {
    this.in = in;
    this.out = out;
    this.output = output;
  }

  static byte[] run(StrictJson json, Payload text, ConnectSchema schema, Output output)
      throws BadValueException {
    output.reset();
    return json.read(
        text,
        in -> {
          try (JsonGenerator out = json.newGenerator(output)) {
            new ConnectValueReader(in, out, output).root(schema);
          }
          return output.toByteArray();
        });
  }

  private void root(ConnectSchema schema) throws IOException, BadValueException {
    try {
      value(schema);
      out.flush();
      requireRoom();
    } catch (BadValueException e) {
      throw e.at(Excerpts.shorten(String.join(".", path), PATH_CHARACTERS));
    }
  }

  private void value(ConnectSchema schema) throws IOException, BadValueException {
    requireRoom();
    if (in.hasToken(JsonToken.VALUE_NULL)) {
      out.writeNull();
    } else if (schema instanceof Scalar scalar) {
      ConnectScalars.copy(scalar, in, out);
    } else if (schema instanceof Struct struct) {
      struct(struct);
    } else if (schema instanceof ArrayOf array) {
      require(JsonToken.START_ARRAY, "its schema's type array");
      out.writeStartArray();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        value(array.element());
      }
      out.writeEndArray();
    } else if (schema instanceof MapOf map) {
      map(map);
    } else {
      out.writeString(ConnectScalars.variableScale(in));
    }
  }

  private void struct(Struct schema) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "its schema's type struct");
    out.writeStartObject();
    BitSet seen = new BitSet();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      path.addLast(name);
      Member member = schema.members().get(name);
      if (member == null) {
        unlisted(name, schema);
      } else if (seen.get(member.index())) {
        throw new BadValueException("the field is given twice");
      } else {
        seen.set(member.index());
        out.writeFieldName(name);
        value(member.schema());
      }
      path.removeLast();
    }
    for (Member member : schema.defaulted()) {
      if (!seen.get(member.index())) {
        writeDefault(member.name(), Objects.requireNonNull(member.fallback()));
      }
    }
    out.writeEndObject();
  }

  private void unlisted(String name, Struct schema) throws IOException, BadValueException {
    if (schema.isOpen()) {
      out.writeFieldName(name);
      int depth = 0;
      do {
        ConnectScalars.copyToken(in, out);
        depth += in.currentToken().isStructStart() ? 1 : in.currentToken().isStructEnd() ? -1 : 0;
      } while (depth > 0 && in.nextToken() != null);
    } else if (!in.hasToken(JsonToken.VALUE_NULL)) {
      throw new BadValueException("the record's own schema lacks this field");
    }
  }

  private void writeDefault(String name, Default fallback) throws IOException, BadValueException {
    if (!fallback.isValid()) {
      path.addLast(name);
      throw new BadValueException(fallback.text()).at("it is missing, and its default is invalid");
    }
    out.writeFieldName(name);
    out.writeRawValue(fallback.text());
  }

  private void map(MapOf schema) throws IOException, BadValueException {
    if (in.hasToken(JsonToken.START_OBJECT)
        && schema.key() instanceof Scalar key
        && key.physical() == Simple.STRING) {
      out.writeStartObject();
      while (in.nextToken() != JsonToken.END_OBJECT) {
        entry(schema);
      }
      out.writeEndObject();
    } else if (schema.key().type().isNested()) {
      out.writeStartArray();
      pairs(schema);
      out.writeEndArray();
    } else {
      out.writeStartObject();
      pairs(schema);
      out.writeEndObject();
    }
  }

  private void pairs(MapOf schema) throws IOException, BadValueException {
    require(JsonToken.START_ARRAY, "its schema's type map");
    while (in.nextToken() != JsonToken.END_ARRAY) {
      require(JsonToken.START_ARRAY, "a map's key and value in an array");
      in.nextToken();
      entry(schema);
      in.nextToken();
      require(JsonToken.END_ARRAY, "only a key and a value in a map's entry");
    }
  }

  private void entry(MapOf schema) throws IOException, BadValueException {
    boolean asStruct = schema.key().type().isNested();
    if (asStruct) {
      out.writeStartObject();
      out.writeFieldName("key");
      value(schema.key());
      out.writeFieldName("value");
    } else {
      out.writeFieldName(
          schema.key() instanceof Scalar key
              ? ConnectScalars.text(key, in)
              : ConnectScalars.variableScale(in));
    }
    in.nextToken();
    value(schema.value());
    if (asStruct) {
      out.writeEndObject();
    }
  }

  private void require(JsonToken token, String expected) throws BadValueException {
    if (!in.hasToken(token)) {
      throw StrictJson.expected(expected, in);
    }
  }

  private void requireRoom() throws BadValueException {
    if (output.isFull()) {
      throw new BadValueException(
          "written out in full, the value is larger than " + (output.limit() >> 20) + " MiB");
    }
  }
}
