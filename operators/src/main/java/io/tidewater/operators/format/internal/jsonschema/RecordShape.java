package io.tidewater.operators.format.internal.jsonschema;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.AnyScale;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Converted;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Elements;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Entries;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Members;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Plain;
import io.tidewater.operators.format.internal.jsonschema.JsonShape.Vague;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shape of whole keys or values, and the type that it gives their payloads. */
final class RecordShape {
  final JsonShape root;
  final ColumnType type;
  final @Nullable SourceFields written;

  RecordShape(JsonShape whole) {
    // A row's fields are columns, even where the schema does not name them.
    this.root =
        whole instanceof Vague || whole instanceof Entries
            ? new Members(Map.of(), Set.of())
            : whole;
    this.type = typeWith(Map.of());
    this.written = root instanceof Members members ? fieldsOf(members) : null;
  }

  /** The type of a record that also has these fields, which its schema does not list. */
  ColumnType typeWith(Map<Members, Map<String, ColumnType>> unlisted) {
    return root instanceof Members members ? struct(members, unlisted) : typeOf(root, unlisted);
  }

  private static ColumnType typeOf(
      JsonShape shape, Map<Members, Map<String, ColumnType>> unlisted) {
    if (shape instanceof Plain plain) {
      return plain.type();
    } else if (shape instanceof Converted converted) {
      return converted.logical().type();
    } else if (shape instanceof AnyScale) {
      return LogicalTypes.ANY_SCALE;
    } else if (shape instanceof Elements list) {
      return new ColumnType.ListOf(typeOf(list.element(), unlisted));
    } else if (shape instanceof Entries map) {
      return new ColumnType.MapOf(Simple.STRING, typeOf(map.value(), unlisted));
    }
    return shape instanceof Members members && !members.byName.isEmpty()
        ? struct(members, unlisted)
        : Simple.STRING;
  }

  private static ColumnType struct(
      Members members, Map<Members, Map<String, ColumnType>> unlisted) {
    List<ColumnType.Field> fields = new ArrayList<>();
    members.byName.forEach(
        (name, shape) -> fields.add(new ColumnType.Field(name, typeOf(shape, unlisted))));
    unlisted
        .getOrDefault(members, Map.of())
        .forEach((name, type) -> fields.add(new ColumnType.Field(name, type)));
    return new ColumnType.Struct(List.copyOf(fields));
  }

  /** An event's default is never filled in, so its older rows are rightly null. */
  private static SourceFields fieldsOf(Members record) {
    Set<String> names = record.byName.keySet();
    return names.contains("op")
            && names.contains("source")
            && record.byName.get("after") instanceof Members row
        ? new SourceFields(row.byName.keySet(), row.nullWhenAdded, true)
        : new SourceFields(names, names, false);
  }
}
