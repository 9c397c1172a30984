package io.tidewater.operators.format.internal.jsonschema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.connect.ConnectScalars;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.AnyScale;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Converted;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Elements;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Entries;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Members;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Vague;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads JSON by its shape, and writes it as typed values. Serializers seldom validate, and most
 * schemas allow further fields. So a value of another type is left for its column to judge, and a
 * field that is not listed gets the type of its value. For use by one thread.
 */
final class ShapedValueReader {
  private static final int MAX_UNLISTED = 1000;
  private static final int MAX_KNOWN_TYPES = 256;
  private static final int MAX_KNOWN_CHARACTERS = 16 << 10;
  private static final int PATH_CHARACTERS = 300;

  private record Extension(RecordShape shape, Map<Members, Map<String, ColumnType>> unlisted) {}

  private final PayloadParser json = new PayloadParser();

  /** Decoders cache by the identity of a type. */
  private final Map<Extension, ColumnType> extended = new LruMap<>(MAX_KNOWN_TYPES);

  Payload read(JsonPayload text, RecordShape shape) throws BadValueException {
    Walk walk = json.readJson(text.trimStart(), in -> new Walk(in).through(shape.root));
    ColumnType type = shape.type;
    if (walk.unlistedCharacters > MAX_KNOWN_CHARACTERS) {
      type = shape.typeWith(walk.unlisted);
    } else if (!walk.unlisted.isEmpty()) {
      type =
          extended.computeIfAbsent(
              new Extension(shape, walk.unlisted), each -> shape.typeWith(each.unlisted()));
    }
    return walk.out.build(type, shape.written);
  }

  /** The reading of one record. */
  private static final class Walk {
    final JsonCursor in;
    final TypedPayloadBuilder out = new TypedPayloadBuilder();
    final Map<Members, Map<String, ColumnType>> unlisted = new HashMap<>();

    // The parser's own path would show the keys of maps, which are data.
    final Deque<String> path = new ArrayDeque<>();
    int unlistedFields;
    int unlistedCharacters;

    Walk(JsonCursor in) {
      this.in = in;
    }

    Walk through(JsonShape root) throws IOException, BadValueException {
      try {
        if (root instanceof Members members && in.isAt(JsonToken.START_OBJECT)) {
          object(members);
        } else if (root instanceof Members) {
          out.copy(in);
        } else {
          value(root);
        }
        return this;
      } catch (BadValueException e) {
        throw e.at(Excerpts.shorten(String.join(".", path), PATH_CHARACTERS));
      } catch (ValueWriter.TooLargeException e) {
        throw new BadValueException(
            "written out in full, the value is larger than "
                + (RecordLimits.RECORD_BYTES >> 20)
                + " MiB");
      }
    }

    private void value(JsonShape shape) throws IOException, BadValueException {
      if (in.isAt(JsonToken.VALUE_NULL)) {
        out.nullValue();
      } else if (shape instanceof Converted scalar) {
        out.value(ConnectScalars.read(scalar.stored(), scalar.physical(), scalar.logical(), in));
      } else if (shape instanceof AnyScale) {
        out.value(ConnectScalars.variableScale(in));
      } else if (shape instanceof Vague
          || (shape instanceof Members members && members.byName.isEmpty())) {
        scalarOrText();
      } else if (shape instanceof Members members && in.isAt(JsonToken.START_OBJECT)) {
        object(members);
      } else if (shape instanceof Entries map && in.isAt(JsonToken.START_OBJECT)) {
        out.startObject();
        for (String key = in.nextName(); key != null; key = in.nextName()) {
          in.next();
          out.name(key);
          value(map.value());
        }
        out.endObject();
      } else if (shape instanceof Elements list && in.isAt(JsonToken.START_ARRAY)) {
        out.startArray();
        while (in.next() != JsonToken.END_ARRAY) {
          value(list.element());
        }
        out.endArray();
      } else {
        out.copy(in);
      }
    }

    private void object(Members members) throws IOException, BadValueException {
      out.startObject();
      for (String name = in.nextName(); name != null; name = in.nextName()) {
        in.next();
        out.name(name);
        JsonShape shape = members.byName.get(name);
        if (shape == null) {
          noteUnlisted(members, name);
          scalarOrText();
        } else {
          path.addLast(name);
          value(shape);
          path.removeLast();
        }
      }
      out.endObject();
    }

    private void scalarOrText() throws IOException {
      if (in.token().isStructStart()) {
        out.value(TypedValue.Literal.string(UTF_8.decode(in.skipValue().toJson()).toString()));
      } else {
        out.copy(in);
      }
    }

    private void noteUnlisted(Members members, String name) throws IOException, BadValueException {
      if (in.isAt(JsonToken.VALUE_NULL)) {
        return;
      }
      ColumnType type =
          switch (in.token()) {
            case VALUE_TRUE, VALUE_FALSE -> Simple.BOOLEAN;
            case VALUE_NUMBER_INT ->
                in.wholeNumberType() == NumberType.BIG_INTEGER ? Simple.STRING : Simple.LONG;
            case VALUE_NUMBER_FLOAT -> Simple.DOUBLE;
            default -> Simple.STRING;
          };
      Map<String, ColumnType> fields = unlisted.computeIfAbsent(members, unused -> new TreeMap<>());
      if (!fields.containsKey(name)) {
        unlistedCharacters += name.length();
        if (++unlistedFields > MAX_UNLISTED) {
          throw new BadValueException(
              "it has more than " + MAX_UNLISTED + " fields that its schema lacks");
        }
      }
      fields.merge(name, type, ShapeMerger::wider);
    }
  }
}
