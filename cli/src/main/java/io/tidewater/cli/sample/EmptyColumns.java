package io.tidewater.cli.sample;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.RecordPart;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * Finds the declared columns, and the fields inside them, that no row of a sample has a value for.
 */
final class EmptyColumns {
  private static final int MAX_NAMED = 50;

  private final List<Column> columns;
  private final SampleFields fields;
  private final Set<List<String>> filled = new HashSet<>();
  private boolean hasRows;

  EmptyColumns(Pipeline pipeline, SampleFields fields) {
    boolean declared = pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE;
    this.columns = declared ? pipeline.target().rows().columns() : List.of();
    this.fields = fields;
  }

  void add(Record row) {
    hasRows = true;
    columns.forEach(column -> mark(List.of(column.name()), row.getField(column.name())));
  }

  /** One sentence or two for each. Below an empty struct, its fields are not named too. */
  List<String> warnings() {
    List<Empty> empty = new ArrayList<>();
    Set<List<String>> read = new HashSet<>();
    if (hasRows) {
      columns.forEach(
          column -> collect(List.of(column.name()), column.from(), column.type(), empty, read));
    }
    List<String> warnings = new ArrayList<>();
    empty.stream().limit(MAX_NAMED).forEach(each -> warnings.add(describe(each, read)));
    if (empty.size() > MAX_NAMED) {
      warnings.add("Warning: No record fills " + (empty.size() - MAX_NAMED) + " more columns.");
    }
    return warnings;
  }

  private record Empty(List<String> column, List<String> field) {}

  private String describe(Empty empty, Set<List<String>> read) {
    String column = String.join(".", empty.column());
    if (RecordPart.of(empty.field()) != RecordPart.VALUE) {
      return "Warning: No record fills the column %s from %s.%s"
          .formatted(column, RecordPart.describe(empty.field()), hintOutsideValue(empty.field()));
    }
    String cause =
        fields.has(empty.field())
            ? "Its field is always null."
            : fields
                .likeliest(empty.field(), read)
                .map(field -> "Did you mean the field " + String.join(".", field) + "?")
                .orElse("No value was found at " + String.join(".", empty.field()) + ".");
    return "Warning: No record fills the column %s. %s".formatted(column, cause);
  }

  private String hintOutsideValue(List<String> from) {
    if (!fields.hasKeys() && fields.headers().isEmpty()) {
      return " A sample has keys and headers only with --envelope.";
    }
    if (RecordPart.of(from) == RecordPart.KEY) {
      return "";
    }
    String header = RecordPart.within(from).get(0);
    return fields.headers().contains(header)
        ? " That header is always null."
        : Spelling.closest(header, List.copyOf(fields.headers()))
            .map(" Did you mean the header %s?"::formatted)
            .orElse("");
  }

  private void collect(
      List<String> column,
      List<String> field,
      ColumnType type,
      List<Empty> empty,
      Set<List<String>> read) {
    if (!filled.contains(column)) {
      empty.add(new Empty(column, field));
    } else if (type instanceof ColumnType.Struct struct) {
      read.add(field);
      for (ColumnType.Field part : struct.fields()) {
        collect(below(column, part.name()), below(field, part.name()), part.type(), empty, read);
      }
    } else if (type instanceof ColumnType.ListOf list) {
      collect(column, field, list.element(), empty, read);
    } else if (type instanceof ColumnType.MapOf map) {
      collect(column, field, map.value(), empty, read);
    } else {
      read.add(field);
    }
  }

  // Lists and maps add nothing to a path.
  private void mark(List<String> path, @Nullable Object value) {
    if (value == null) {
      return;
    }
    filled.add(path);
    if (value instanceof Record struct) {
      struct
          .struct()
          .fields()
          .forEach(part -> mark(below(path, part.name()), struct.getField(part.name())));
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> mark(path, item));
    } else if (value instanceof Map<?, ?> entries) {
      entries.values().forEach(item -> mark(path, item));
    }
  }

  static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
