package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.evolution.ReservedNames;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Fills {@code columns} from the file's block, or from the input's schema, and checks the names.
 */
public record ColumnsReader(
    Options options,
    Columns columns,
    RowShape.UnknownFields unknownFields,
    @Nullable Integer formatVersion) {

  /** Whether the file lists the columns, rather than adding some to those of the input. */
  public static boolean listsAll(Options options) {
    Value block = options.filled(Option.COLUMNS).orElse(null);
    if (block == null) {
      return false;
    }
    boolean takesOtherFields =
        options
            .stated(Option.UNKNOWN_FIELDS)
            .map(value -> ColumnOptionsReader.isWord(value, "add"))
            .orElse(true);
    return !takesOtherFields
        || !(block.content() instanceof Value.Entries map)
        || map.entries().values().stream()
            .anyMatch(column -> new ColumnOptionsReader(column).storesField());
  }

  /** Takes the file's columns, after any of the input. */
  public void addDeclared() {
    Value block = options.requireFilled(Option.COLUMNS).orElse(null);
    if (block == null) {
      return;
    }
    Map<String, Value> entries = block.entries(Option.COLUMNS.example()).orElse(Map.of());
    if (!isWithinLimit(block, entries.size())) {
      return;
    }
    ColumnNames names = new ColumnNames();
    Set<String> ofInput = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ofInput.addAll(columns.declared());
    entries.forEach(
        (name, value) -> {
          columns.declare(name);
          Value key = ColumnNames.keyOf(block, name, value);
          if (ofInput.contains(name)) {
            key.rejectText(
                "is also a field of the input",
                "rename the column, or replace the field by reading it into another with from: and store: false");
          }
          boolean usable = names.add(key, name) && isFree(key, name);
          ColumnOptionsReader extras = new ColumnOptionsReader(value);
          List<String> from = extras.from().orElse(List.of(name));
          boolean required = extras.isRequired();
          ColumnType type = TypeReader.ofColumn(value).orElse(null);
          if (type == null) {
            return;
          }
          if (!inFormatVersion(type).equals(type)) {
            value.reject(
                "has a nanosecond type, which needs table.format-version 3",
                "use format-version 3, or a type without _ns");
          }
          boolean isStored = extras.isStored();
          if (isStored
              && formatVersion != null
              && formatVersion < 3
              && TypeUtil.find(IcebergTypes.of(type), Type::isVariantType) != null) {
            value.reject(
                "has a variant, which needs table.format-version 3",
                "use format-version 3, or remove the column to keep its field as JSON text in _extra");
          }
          Column column = extras.addTo(new Column(name, type, from));
          if (usable) {
            columns.add(column, required);
            extras.expression().ifPresent(expression -> columns.compute(name, expression));
            if (!isStored) {
              columns.leaveUnstored(name);
            }
          }
        });
    checkFullNames(block);
  }

  /** Takes the input's fields, under other names where theirs are reserved. */
  public void addInferred(List<Column> inferred) {
    Value format = options.get(Option.FORMAT).orElseThrow();
    Value input = new Value("the input", format.line(), Value.Nothing.EMPTY, format.problems());
    if (inferred.isEmpty()) {
      input.reject("has no field that can be a column", "check the topic, and privacy.drop");
    }
    if (!isWithinLimit(input, inferred.size())) {
      return;
    }
    ColumnNames names = new ColumnNames();
    Set<String> unstored = unstoredFields();
    for (Column field : inferred) {
      if (unstored.contains(field.from().get(0))) {
        continue;
      }
      Column column =
          new Column(
              ReservedNames.columnOf(field.name(), columns::isImplicit),
              field.type(),
              field.from(),
              field.options());
      columns.declare(column.name());
      Value key = input.part(column.name());
      checkNestedNames(input, column.name(), IcebergTypes.of(column.type()));
      if (names.add(key, column.name()) && isFree(key, column.name())) {
        columns.add(column.withType(inFormatVersion(column.type())), false);
      }
    }
    checkFullNames(input);
  }

  /** The top-level fields that the file reads for expressions alone. */
  private Set<String> unstoredFields() {
    Set<String> fields = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Value block = options.filled(Option.COLUMNS).orElse(null);
    if (block != null && block.content() instanceof Value.Entries map) {
      map.entries()
          .forEach(
              (name, value) -> {
                ColumnOptionsReader extras = new ColumnOptionsReader(value);
                List<String> from = extras.from().orElse(List.of(name));
                if (extras.expression().isEmpty()
                    && from.size() == 1
                    && RecordPart.of(from) == RecordPart.VALUE) {
                  fields.add(from.get(0));
                }
              });
    }
    return fields;
  }

  private static boolean isWithinLimit(Value at, int count) {
    if (count > Columns.MAX_COLUMNS) {
      at.reject("has more than 10,000 columns", "keep rare fields in a map, or in _extra");
    }
    return count <= Columns.MAX_COLUMNS;
  }

  private boolean isFree(Value key, String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    String rename = "rename the column, and read the field with from: " + name;
    if (columns.isImplicit(lowerCase)) {
      key.rejectText("clashes with a column that Tidewater adds", rename);
    } else if (lowerCase.equals(SystemColumns.EXTRA.name())
        && unknownFields == RowShape.UnknownFields.KEEP) {
      key.rejectText("clashes with the column that unknown-fields: keep adds", rename);
    } else if (Columns.isReservedByIceberg(name)) {
      key.rejectText("clashes with one of Iceberg's metadata columns", rename);
    } else {
      return true;
    }
    return false;
  }

  private static void checkNestedNames(Value input, String path, Type type) {
    if (type.isNestedType()) {
      ColumnNames names = new ColumnNames();
      for (NestedField field : type.asNestedType().fields()) {
        String fullName = path + "." + field.name();
        names.add(input.part(fullName), field.name());
        checkNestedNames(input, fullName, field.type());
      }
    }
  }

  // Before version 3, Iceberg has no nanoseconds.
  private ColumnType inFormatVersion(ColumnType type) {
    if (formatVersion == null || formatVersion >= 3) {
      return type;
    }
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(field -> new ColumnType.Field(field.name(), inFormatVersion(field.type())))
              .toList());
    }
    if (type instanceof ColumnType.ListOf list) {
      return new ColumnType.ListOf(inFormatVersion(list.element()));
    }
    if (type instanceof ColumnType.MapOf map) {
      return new ColumnType.MapOf(inFormatVersion(map.key()), inFormatVersion(map.value()));
    }
    if (type == Simple.TIMESTAMP_NS) {
      return Simple.TIMESTAMP;
    }
    return type == Simple.TIMESTAMPTZ_NS ? Simple.TIMESTAMPTZ : type;
  }

  // Iceberg knows a nested field by its dotted name, which a name with a dot in it can equal.
  private void checkFullNames(Value block) {
    Set<String> fullNames = new HashSet<>();
    for (Column column : columns.all()) {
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
