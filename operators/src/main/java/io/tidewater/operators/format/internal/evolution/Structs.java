package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds and removes fields by their path. A name in another letter case matches if none is exact.
 */
public final class Structs {
  static final Struct EMPTY = new Struct(List.of());

  private Structs() {}

  static @Nullable Field field(@Nullable ColumnType type, String name) {
    Field similar = null;
    for (Field field : type instanceof Struct struct ? struct.fields() : List.<Field>of()) {
      if (field.name().equals(name)) {
        return field;
      }
      if (similar == null && field.name().equalsIgnoreCase(name)) {
        similar = field;
      }
    }
    return similar;
  }

  static @Nullable ColumnType at(@Nullable ColumnType root, List<String> path) {
    ColumnType type = root;
    for (String name : path) {
      Field field = field(type, name);
      type = type instanceof MapOf map ? map.value() : field == null ? null : field.type();
    }
    return type;
  }

  /** Structs that this leaves empty go too. */
  public static Struct without(Struct struct, List<List<String>> paths) {
    Map<String, List<List<String>>> below = new HashMap<>();
    for (List<String> path : paths) {
      below
          .computeIfAbsent(path.get(0).toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
          .add(path.subList(1, path.size()));
    }
    List<Field> fields = new ArrayList<>();
    for (Field field : struct.fields()) {
      List<List<String>> rest =
          below.getOrDefault(field.name().toLowerCase(Locale.ROOT), List.of());
      ColumnType left = rest.contains(List.of()) ? null : withoutBelow(field.type(), rest);
      if (left != null) {
        fields.add(new Field(field.name(), left));
      }
    }
    return new Struct(fields);
  }

  /** The type as a pipeline file writes it, short of what a nested one holds. */
  static String name(ColumnType type) {
    if (type instanceof Decimal decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    if (type instanceof Fixed fixed) {
      return "fixed[" + fixed.length() + "]";
    }
    if (type instanceof Simple simple) {
      return simple.name().toLowerCase(Locale.ROOT);
    }
    return type instanceof Struct ? "struct" : type instanceof ListOf ? "list" : "map";
  }

  private static @Nullable ColumnType withoutBelow(ColumnType type, List<List<String>> paths) {
    if (type instanceof Struct struct) {
      Struct left = without(struct, paths);
      return left.fields().isEmpty() ? null : left;
    }
    if (type instanceof ListOf list) {
      ColumnType element = withoutBelow(list.element(), paths);
      return element == null ? null : new ListOf(element);
    }
    if (type instanceof MapOf map) {
      ColumnType value = withoutBelow(map.value(), List.of());
      return value == null ? null : new MapOf(map.key(), value);
    }
    return type;
  }
}
