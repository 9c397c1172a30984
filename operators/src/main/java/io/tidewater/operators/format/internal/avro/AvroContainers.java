package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.avro.CompiledSchema.Copier;
import io.tidewater.operators.format.internal.values.JsonTextWriter;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.List;

/** Puts compiled schemas together into those of records, arrays, maps and unions. */
final class AvroContainers {

  /** A field of a struct. */
  record Member(String name, String path, CompiledSchema value) {
    Member {
      // A column is then found by the identity of its name.
      name = name.intern();
    }

    Field field() {
      return new Field(name, value.type());
    }
  }

  private AvroContainers() {}

  static CompiledSchema struct(List<Member> members, String path) {
    Member[] inOrder = members.toArray(Member[]::new);
    return new CompiledSchema(
        new Struct(members.stream().map(Member::field).toList()),
        (in, out) -> {
          out.startObject();
          for (Member member : inOrder) {
            in.enter(member.path());
            out.name(member.name());
            member.value().copier().copy(in, out);
          }
          in.enter(path);
          out.endObject();
        });
  }

  /** An object that has only this of its struct's fields. */
  static Copier only(Member member) {
    return struct(List.of(member), member.path()).copier();
  }

  static Copier union(List<Copier> branches) {
    Copier[] byIndex = branches.toArray(Copier[]::new);
    return (in, out) -> byIndex[in.readChoice(byIndex.length, "union branch")].copy(in, out);
  }

  static CompiledSchema list(CompiledSchema element) {
    Copier items = blocksOf(element.copier());
    return new CompiledSchema(
        new ListOf(element.type()),
        (in, out) -> {
          out.startArray();
          items.copy(in, out);
          out.endArray();
        });
  }

  static CompiledSchema map(CompiledSchema value) {
    return map(
        new MapOf(Simple.STRING, value.type()),
        (in, out) -> {
          out.name(new String(in.readUtf8(), UTF_8));
          value.copier().copy(in, out);
        });
  }

  /** An array of records, each a key and a value, is encoded as a map with such keys would be. */
  static CompiledSchema map(CompiledSchema key, CompiledSchema value) {
    return map(
        new MapOf(key.type(), value.type()),
        (in, out) -> {
          out.name(keyText(key.copier(), in));
          value.copier().copy(in, out);
        });
  }

  /** Writes a value as a string of JSON, unless it is already a part of such a string. */
  static Copier asJsonString(Copier value) {
    return (in, out) -> {
      if (out instanceof JsonTextWriter) {
        value.copy(in, out);
      } else {
        JsonTextWriter text = new JsonTextWriter(RecordLimits.RECORD_BYTES);
        value.copy(in, text);
        out.value(new StringValue(text.finish()));
      }
    };
  }

  private static String keyText(Copier key, AvroDatum in) throws IOException, BadValueException {
    TypedPayloadBuilder value = new TypedPayloadBuilder();
    key.copy(in, value);
    ValueCursor scalar = value.build(null, null).open();
    if (scalar.next() == JsonToken.VALUE_NULL) {
      throw new BadValueException("a map key is null");
    }
    return scalar.text();
  }

  private static CompiledSchema map(MapOf type, Copier entry) {
    Copier entries = blocksOf(entry);
    return new CompiledSchema(
        type,
        (in, out) -> {
          out.startObject();
          entries.copy(in, out);
          out.endObject();
        });
  }

  private static Copier blocksOf(Copier item) {
    return (in, out) -> {
      for (long count = in.readBlock(); count > 0; count = in.readBlock()) {
        for (long i = 0; i < count; i++) {
          item.copy(in, out);
        }
      }
    };
  }
}
