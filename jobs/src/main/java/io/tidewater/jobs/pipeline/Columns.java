package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** The file's columns, and the look-up of the names by which other options refer to them. */
final class Columns {
  static final int MAX_COLUMNS = 10_000;

  private static final Set<String> CHANGELOG_COLUMNS =
      Set.of(
          MetadataColumns.CHANGE_TYPE.name(),
          MetadataColumns.CHANGE_ORDINAL.name(),
          MetadataColumns.COMMIT_SNAPSHOT_ID.name());

  private final Set<String> declared = new LinkedHashSet<>();
  private final Map<String, Column> valid = new LinkedHashMap<>();
  private final List<Column> implicit;
  private final String kind;

  /** No columns; until some are declared, no name is reported as unknown. */
  Columns() {
    this(SystemColumns.KAFKA, "a top-level column");
  }

  private Columns(List<Column> implicit, String kind) {
    this.implicit = implicit;
    this.kind = kind;
  }

  /** A column, with the place that refers to it. */
  record Reference(Value at, Column column) {
    String name() {
      return column.name();
    }

    Type type() {
      return IcebergTypes.of(column.type());
    }

    boolean isKafkaColumn() {
      return SystemColumns.KAFKA.contains(column);
    }

    void rejectType(String consequence, String suggestion) {
      at.rejectText("is of type " + IcebergTypes.name(type()) + ", " + consequence, suggestion);
    }
  }

  static Columns read(Options options, RowShape.UnknownFields unknownFields, int formatVersion) {
    Columns columns = new Columns();
    options
        .requireFilled(Option.COLUMNS)
        .ifPresent(block -> columns.addAll(block, unknownFields, formatVersion));
    return columns;
  }

  /** The columns of a rollup's table. Of the {@code written} names, some may have had mistakes. */
  static Columns ofRollup(List<Column> output, Set<String> written) {
    Columns columns = new Columns(List.of(), "a column of the rollup's table");
    output.forEach(column -> columns.valid.put(column.name(), column));
    columns.declared.addAll(columns.valid.keySet());
    columns.declared.addAll(written);
    return columns;
  }

  static boolean isReservedByIceberg(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return MetadataColumns.isMetadataColumn(lowerCase) || CHANGELOG_COLUMNS.contains(lowerCase);
  }

  List<Column> all() {
    return List.copyOf(valid.values());
  }

  boolean isDeclared(String name) {
    return declared.contains(name);
  }

  /** The user's or Kafka column that a value names. One with a mistake is not reported again. */
  Optional<Reference> find(Value value, Option option) {
    String name = value.text(option.example()).orElse(null);
    if (name == null) {
      return Optional.empty();
    }
    Optional<Column> column =
        Optional.ofNullable(valid.get(name))
            .or(() -> implicit.stream().filter(c -> c.name().equals(name)).findAny());
    if (column.isEmpty() && !declared.isEmpty() && !declared.contains(name)) {
      value.rejectText("is not " + kind, suggestion(name));
    }
    return column.map(found -> new Reference(value, found));
  }

  /** The columns that the items of a list name, each of which may be there once. */
  List<Reference> findAll(List<Value> items, Option option) {
    Map<String, Reference> found = new LinkedHashMap<>();
    for (Value item : items) {
      Reference reference = find(item, option).orElse(null);
      if (reference != null && found.putIfAbsent(reference.name(), reference) != null) {
        item.rejectText("is named twice", "remove one");
      }
    }
    return List.copyOf(found.values());
  }

  private String suggestion(String name) {
    if (name.contains(",")) {
      return "write several columns as a list: [a, b]";
    }
    if (name.contains(".")) {
      return "lift a nested field into a column, such as city: {type: string, from: address.city}";
    }
    List<String> all = new ArrayList<>(declared);
    implicit.forEach(column -> all.add(column.name()));
    return Spelling.closest(name, all)
        .map(Spelling::didYouMean)
        .orElseGet(() -> Spelling.oneOf(declared));
  }

  private void addAll(Value block, RowShape.UnknownFields unknownFields, int formatVersion) {
    Map<String, Value> entries = block.entries(Option.COLUMNS.example()).orElse(Map.of());
    if (entries.size() > MAX_COLUMNS) {
      block.reject("has more than 10,000 columns", "keep rare fields in a map, or in _extra");
      return;
    }
    FieldNames names = new FieldNames();
    entries.forEach(
        (name, value) -> {
          declared.add(name);
          Value key = FieldNames.keyOf(block, name, value);
          boolean usable = names.add(key, name) && isFree(key, name, unknownFields);
          List<String> from = from(name, value);
          Optional<ColumnType> type = TypeReader.ofColumn(value);
          if (type.isPresent() && formatVersion < 3 && hasNanoseconds(type.get())) {
            value.reject(
                "has a nanosecond type, which needs table.format-version 3",
                "use format-version 3, or a type without _ns");
          }
          if (usable && type.isPresent()) {
            valid.put(name, new Column(name, type.get(), from));
          }
        });
    checkFullNames(block);
  }

  private static List<String> from(String name, Value value) {
    Value from =
        value.content() instanceof Value.Entries map ? map.entries().get(TypeReader.FROM) : null;
    return from == null ? List.of(name) : FieldPath.read(from);
  }

  private static boolean isFree(Value key, String name, RowShape.UnknownFields unknownFields) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    String rename = "name the column otherwise, and read the field with from: " + name;
    if (SystemColumns.KAFKA.stream().anyMatch(column -> column.name().equals(lowerCase))) {
      key.rejectText("clashes with a column that Tidewater adds", rename);
    } else if (lowerCase.equals(SystemColumns.EXTRA.name())
        && unknownFields == RowShape.UnknownFields.KEEP) {
      key.rejectText("clashes with the column that unknown-fields: keep adds", rename);
    } else if (isReservedByIceberg(name)) {
      key.rejectText("clashes with one of Iceberg's metadata columns", rename);
    } else {
      return true;
    }
    return false;
  }

  private static boolean hasNanoseconds(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream().anyMatch(field -> hasNanoseconds(field.type()));
    }
    if (type instanceof ColumnType.ListOf list) {
      return hasNanoseconds(list.element());
    }
    if (type instanceof ColumnType.MapOf map) {
      return hasNanoseconds(map.key()) || hasNanoseconds(map.value());
    }
    return type == Simple.TIMESTAMP_NS || type == Simple.TIMESTAMPTZ_NS;
  }

  // Iceberg knows a nested field by its dotted name, which a name with a dot in it can equal.
  private void checkFullNames(Value block) {
    Set<String> fullNames = new HashSet<>();
    for (Column column : valid.values()) {
      if (!fullNames(column.name(), IcebergTypes.of(column.type())).allMatch(fullNames::add)) {
        block.reject(
            "has a name with a dot that is also the path of a nested field, at "
                + Value.quote(column.name()),
            "rename the one with the dot");
      }
    }
  }

  private static Stream<String> fullNames(String name, Type type) {
    List<NestedField> fields = type.isNestedType() ? type.asNestedType().fields() : List.of();
    return Stream.concat(
        Stream.of(name),
        fields.stream().flatMap(field -> fullNames(name + "." + field.name(), field.type())));
  }
}
