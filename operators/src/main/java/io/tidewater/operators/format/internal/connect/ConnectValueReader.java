package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.ConnectSchema.ArrayOf;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Default;
import io.tidewater.operators.format.internal.connect.ConnectSchema.MapOf;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Member;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Scalar;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Struct;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayload;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Objects;

/** Reads one value of Connect's JSON by its schema, and writes it as typed values. */
final class ConnectValueReader {
  private static final int PATH_CHARACTERS = 300;

  private final JsonCursor in;
  private final ValueWriter out;

  // The parser's own path would show the keys of maps, which are data.
  private final Deque<String> path = new ArrayDeque<>();

  private ConnectValueReader(JsonCursor in, ValueWriter out) {
    this.in = in;
    this.out = out;
  }

  /**
   * Writes the text's value.
   *
   * @param limit the most bytes that the writer takes, which a reason names
   */
  static void read(
      PayloadParser json, JsonPayload text, ConnectSchema schema, ValueWriter out, int limit)
      throws BadValueException {
    json.readJson(
        text,
        in -> {
          new ConnectValueReader(in, out).root(schema, limit);
          return out;
        });
  }

  private void root(ConnectSchema schema, int limit) throws IOException, BadValueException {
    try {
      value(schema);
    } catch (BadValueException e) {
      throw e.at(place());
    } catch (ValueWriter.TooLargeException e) {
      throw new BadValueException(
              "written out in full, the value is larger than " + (limit >> 20) + " MiB")
          .at(place());
    }
  }

  private String place() {
    return Excerpts.shorten(String.join(".", path), PATH_CHARACTERS);
  }

  private void value(ConnectSchema schema) throws IOException, BadValueException {
    if (in.isAt(JsonToken.VALUE_NULL)) {
      out.nullValue();
    } else if (schema instanceof Scalar scalar) {
      out.value(ConnectScalars.read(scalar, in));
    } else if (schema instanceof Struct struct) {
      struct(struct);
    } else if (schema instanceof ArrayOf array) {
      require(JsonToken.START_ARRAY, "its schema's type array");
      out.startArray();
      while (in.next() != JsonToken.END_ARRAY) {
        value(array.element());
      }
      out.endArray();
    } else if (schema instanceof MapOf map) {
      map(map);
    } else {
      out.value(ConnectScalars.variableScale(in));
    }
  }

  private void struct(Struct schema) throws IOException, BadValueException {
    require(JsonToken.START_OBJECT, "its schema's type struct");
    out.startObject();
    BitSet seen = new BitSet();
    for (String name = in.nextName(); name != null; name = in.nextName()) {
      in.next();
      path.addLast(name);
      Member member = schema.members().get(name);
      if (member == null) {
        unlisted(name, schema);
      } else if (seen.get(member.index())) {
        throw new BadValueException("the field is given twice");
      } else {
        seen.set(member.index());
        out.name(name);
        value(member.schema());
      }
      path.removeLast();
    }
    for (Member member : schema.defaulted()) {
      if (!seen.get(member.index())) {
        writeDefault(member.name(), Objects.requireNonNull(member.fallback()));
      }
    }
    out.endObject();
  }

  private void unlisted(String name, Struct schema) throws IOException, BadValueException {
    if (schema.isOpen()) {
      out.name(name);
      out.copy(in);
    } else if (!in.isAt(JsonToken.VALUE_NULL)) {
      throw new BadValueException("the record's own schema lacks this field");
    }
  }

  private void writeDefault(String name, Default fallback) throws IOException, BadValueException {
    TypedPayload value = fallback.value();
    if (value == null) {
      path.addLast(name);
      throw new BadValueException(fallback.fault()).at("it is missing, and its default is invalid");
    }
    out.name(name);
    out.copy(value);
  }

  private void map(MapOf schema) throws IOException, BadValueException {
    if (in.isAt(JsonToken.START_OBJECT)
        && schema.key() instanceof Scalar key
        && key.physical() == Simple.STRING) {
      out.startObject();
      while (in.next() != JsonToken.END_OBJECT) {
        entry(schema);
      }
      out.endObject();
    } else if (schema.key().type().isNested()) {
      out.startArray();
      pairs(schema);
      out.endArray();
    } else {
      out.startObject();
      pairs(schema);
      out.endObject();
    }
  }

  private void pairs(MapOf schema) throws IOException, BadValueException {
    require(JsonToken.START_ARRAY, "its schema's type map");
    while (in.next() != JsonToken.END_ARRAY) {
      require(JsonToken.START_ARRAY, "a map's key and value in an array");
      in.next();
      entry(schema);
      in.next();
      require(JsonToken.END_ARRAY, "only a key and a value in a map's entry");
    }
  }

  private void entry(MapOf schema) throws IOException, BadValueException {
    boolean asStruct = schema.key().type().isNested();
    if (asStruct) {
      out.startObject();
      out.name("key");
      value(schema.key());
      out.name("value");
    } else {
      TypedValue key =
          schema.key() instanceof Scalar scalar
              ? ConnectScalars.read(scalar, in)
              : ConnectScalars.variableScale(in);
      out.name(nameOf(key));
    }
    in.next();
    value(schema.value());
    if (asStruct) {
      out.endObject();
    }
  }

  private static String nameOf(TypedValue key) throws BadValueException {
    String name = key.text();
    try {
      StrictUtf8.requireEncodable(name);
    } catch (BadValueException e) {
      throw e.withoutValues().at("as a map key");
    }
    return name;
  }

  private void require(JsonToken token, String expected) throws BadValueException {
    if (!in.isAt(token)) {
      throw PayloadParser.expected(expected, in);
    }
  }
}
