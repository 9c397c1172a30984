package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.SerializedString;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.format.internal.avro.CompiledSchema.Copier;
import java.util.List;

/** Puts transcoders together into those of records, arrays, maps and unions. */
final class AvroContainers {

  /** A field of a struct. */
  record Member(SerializedString name, String path, CompiledSchema value) {
    Member(String name, String path, CompiledSchema value) {
      this(new SerializedString(name), path, value);
    }

    Field field() {
      return new Field(name.getValue(), value.type());
    }
  }

  private AvroContainers() {}

  static CompiledSchema struct(List<Member> members, String path) {
    Member[] inOrder = members.toArray(Member[]::new);
    return new CompiledSchema(
        new Struct(members.stream().map(Member::field).toList()),
        (in, out) -> {
          out.writeStartObject();
          for (Member member : inOrder) {
            in.enter(member.path());
            out.writeFieldName(member.name());
            member.value().copier().copy(in, out);
          }
          in.enter(path);
          out.writeEndObject();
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
          out.writeStartArray();
          items.copy(in, out);
          out.writeEndArray();
        });
  }

  static CompiledSchema map(CompiledSchema value) {
    return map(
        new MapOf(Simple.STRING, value.type()),
        (in, out) -> {
          out.writeFieldName(new String(in.readUtf8(), UTF_8));
          value.copier().copy(in, out);
        });
  }

  /** An array of records, each a key and a value, is encoded as a map with such keys would be. */
  static CompiledSchema map(CompiledSchema key, CompiledSchema value) {
    return map(
        new MapOf(key.type(), value.type()),
        (in, out) -> {
          String name = JsonBuffer.of(key.copier(), in).scalarText();
          if (name == null) {
            throw new BadValueException("a map key is null");
          }
          out.writeFieldName(name);
          value.copier().copy(in, out);
        });
  }

  private static CompiledSchema map(MapOf type, Copier entry) {
    Copier entries = blocksOf(entry);
    return new CompiledSchema(
        type,
        (in, out) -> {
          out.writeStartObject();
          entries.copy(in, out);
          out.writeEndObject();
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
