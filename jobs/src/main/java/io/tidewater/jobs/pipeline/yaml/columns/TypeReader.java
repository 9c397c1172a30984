package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.ColumnType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Reads a type that is written as text or as a YAML map. */
final class TypeReader {
  private static final String EXAMPLE = "for example: string, or {type: string, from: a.b}";
  private static final List<String> HEADS = List.of("type", "struct", "list", "map");
  private static final Map<String, List<String>> PARTS =
      Map.of(
          "struct", List.of("fields"), "list", List.of("element"), "map", List.of("key", "value"));

  private TypeReader() {}

  /** The type of a top-level column, beside which its options may stand. */
  static Optional<ColumnType> ofColumn(Value value) {
    if (!(value.content() instanceof Value.Entries map)) {
      return read(value, 0);
    }
    Map<String, Value> entries = new LinkedHashMap<>(map.entries());
    entries.keySet().removeAll(ColumnOptionsReader.NAMES);
    return read(
        new Value(value.path(), value.line(), new Value.Entries(entries), value.problems()), 0);
  }

  static Optional<ColumnType> mapOf(Value at, ColumnType key, ColumnType value) {
    if (key.isNested()) {
      at.reject(
          "has a map whose keys are "
              + (key == ColumnType.Simple.VARIANT ? "variants" : "of a nested type"),
          "for example: map<string,long>");
      return Optional.empty();
    }
    return Optional.of(new ColumnType.MapOf(key, value));
  }

  private static Optional<ColumnType> read(Value value, int depth) {
    if (!(value.content() instanceof Value.Entries map)) {
      return value.text(EXAMPLE).flatMap(text -> TypeText.parse(value, text, depth));
    }
    if (depth > TypeText.MAX_DEPTH) {
      TypeText.rejectDepth(value);
      return Optional.empty();
    }
    Map<String, Value> entries = new LinkedHashMap<>(map.entries());

    for (String head : HEADS) {
      Value body = entries.remove(head);
      if (body != null) {
        return head.equals("type")
            ? longForm(value, body, entries, depth)
            : shortForm(head, body, entries, depth);
      }
    }
    value.reject(
        "has no type",
        entries.keySet().stream()
            .flatMap(key -> Spelling.closest(key, HEADS).stream())
            .findFirst()
            .map(Spelling::didYouMean)
            .orElse("for example: {type: string, from: a.b}, or {struct: {city: string}}"));
    return Optional.empty();
  }

  private static Optional<ColumnType> longForm(
      Value whole, Value type, Map<String, Value> rest, int depth) {
    String kind =
        type.content() instanceof Value.Text text ? text.text().toLowerCase(Locale.ROOT) : "";
    List<String> parts = PARTS.get(kind);
    if (parts == null) {
      Optional<ColumnType> read = read(type, depth);
      if (read.isEmpty()) {
        // They may be right for the type that was meant.
        PARTS.values().forEach(names -> names.forEach(rest::remove));
      }
      rejectOthers(rest, List.of(), depth);
      return read;
    }
    return hasParts(whole, rest, parts, depth)
        ? nested(kind, whole, rest, depth)
        : Optional.empty();
  }

  private static Optional<ColumnType> shortForm(
      String kind, Value body, Map<String, Value> rest, int depth) {
    rejectOthers(rest, List.of(), depth);
    return switch (kind) {
      case "struct" -> struct(body, depth);
      case "list" -> read(body, depth + 1).map(ColumnType.ListOf::new);
      default ->
          body.entries("for example: map: {key: string, value: long}")
              .filter(parts -> hasParts(body, parts, List.of("key", "value"), depth + 1))
              .flatMap(parts -> nested(kind, body, parts, depth));
    };
  }

  private static Optional<ColumnType> nested(
      String kind, Value whole, Map<String, Value> parts, int depth) {
    Function<String, Value> part = name -> Objects.requireNonNull(parts.get(name));
    if (kind.equals("struct")) {
      return struct(part.apply("fields"), depth);
    }
    if (kind.equals("list")) {
      return read(part.apply("element"), depth + 1).map(ColumnType.ListOf::new);
    }
    Optional<ColumnType> key = read(part.apply("key"), depth + 1);
    Optional<ColumnType> value = read(part.apply("value"), depth + 1);
    return key.isPresent() && value.isPresent()
        ? mapOf(whole, key.get(), value.get())
        : Optional.empty();
  }

  private static Optional<ColumnType> struct(Value body, int depth) {
    String example = "for example: {street: string, zip: int}";
    if (body.isBlank()) {
      body.reject("has no fields", example);
      return Optional.empty();
    }
    Map<String, Value> entries = body.entries(example).orElse(Map.of());
    List<ColumnType.Field> fields = new ArrayList<>();
    ColumnNames names = new ColumnNames();
    entries.forEach(
        (name, value) -> {
          boolean usable = names.add(ColumnNames.keyOf(body, name, value), name);
          read(value, depth + 1)
              .filter(type -> usable)
              .ifPresent(type -> fields.add(new ColumnType.Field(name, type)));
        });
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(new ColumnType.Struct(List.copyOf(fields)));
  }

  private static boolean hasParts(
      Value whole, Map<String, Value> entries, List<String> parts, int depth) {
    boolean misspelt = rejectOthers(entries, parts, depth);
    List<String> missing = parts.stream().filter(part -> !entries.containsKey(part)).toList();
    if (!missing.isEmpty() && !misspelt) {
      whole.reject(
          "has no " + String.join(" and ", missing),
          "for example: {type: struct, fields: {a: int}}, {type: list, element: int} or"
              + " {type: map, key: string, value: int}");
    }
    return missing.isEmpty();
  }

  private static boolean rejectOthers(Map<String, Value> entries, List<String> parts, int depth) {
    List<String> known = new ArrayList<>(parts);
    if (depth == 0) {
      known.addAll(ColumnOptionsReader.NAMES);
    }
    entries.forEach(
        (key, value) -> {
          if (ColumnOptionsReader.NAMES.contains(key)) {
            value.reject(
                "is only allowed directly in a top-level column",
                "lift the field into one, such as city: {type: string, from: address.city}");
          } else if (!parts.contains(key)) {
            value.reject(
                "is not an option of this type",
                Spelling.closest(key, known)
                    .map(Spelling::didYouMean)
                    .orElse(
                        value.isBlank()
                            ? "remove it, or put quotes around a value with a comma"
                            : "remove it"));
          }
        });
    return !parts.containsAll(entries.keySet());
  }
}
