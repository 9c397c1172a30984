package io.tidewater.operators.format.internal.avro;

import static java.util.stream.Collectors.toSet;

import io.tidewater.operators.decode.Branches;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.SourceFields;
import java.util.HashSet;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Field;
import org.jspecify.annotations.Nullable;

/**
 * Tells the rows of a database's table from events. A column's default is for rows that are yet to
 * be inserted, or stands in for a function such as {@code now()}, so it says nothing of an older
 * row.
 */
final class TableRows {
  private TableRows() {}

  /** Whether this is a change, whole or flattened, or another record of Kafka Connect's. */
  static boolean describes(Schema writer, @Nullable Schema reader) {
    return isRow(writer) || (reader != null && isRow(reader));
  }

  private static boolean isRow(Schema record) {
    return record.getType() == Schema.Type.RECORD
        && (rowOfEnvelope(record) != null
            || record.getProp("connect.name") != null
            || "io.confluent.connect.avro".equals(record.getNamespace())
            // Debezium's name for a row, which is all that is left under connect.meta.data=false.
            || record.getFullName().endsWith(".Value")
            || record.getFields().stream().anyMatch(TableRows::isFromConnect));
  }

  /**
   * The fields that records have values for.
   *
   * @param read the type that they are read as, with the reader's names and defaults
   */
  static @Nullable SourceFields fieldsOf(
      Schema writer, @Nullable Schema reader, ColumnType read, Branches branches) {
    if (writer.getType() != Schema.Type.RECORD || !(read instanceof ColumnType.Struct struct)) {
      return null;
    }
    if (describes(writer, reader)) {
      Schema row = rowOfEnvelope(writer);
      return columnsOf(row == null ? writer : row, branches);
    }
    Set<String> names = struct.fields().stream().map(ColumnType.Field::name).collect(toSet());
    Set<String> nullWhenAdded = new HashSet<>(names);
    for (Field field : (reader == null ? writer : reader).getFields()) {
      if (hasValueAsDefault(field) || !field.aliases().isEmpty()) {
        nullWhenAdded.remove(field.name());
      }
    }
    return new SourceFields(names, nullWhenAdded, false, branches);
  }

  private static SourceFields columnsOf(Schema row, Branches branches) {
    return new SourceFields(
        row.getFields().stream().map(Field::name).collect(toSet()),
        row.getFields().stream()
            .filter(field -> field.schema().isNullable() && !hasValueAsDefault(field))
            .map(Field::name)
            .collect(toSet()),
        true,
        branches);
  }

  private static boolean hasValueAsDefault(Field field) {
    return field.hasDefaultValue() && !AvroDefaults.isNull(field);
  }

  private static @Nullable Schema rowOfEnvelope(Schema record) {
    Field after = record.getField("after");
    if (after == null || record.getField("op") == null) {
      return null;
    }
    return SchemaMatching.branches(after.schema()).stream()
        .filter(branch -> branch.getType() == Schema.Type.RECORD)
        .findFirst()
        .orElse(null);
  }

  private static boolean isFromConnect(Field field) {
    return field.name().equals("__deleted")
        || field.name().equals("__op")
        || SchemaMatching.branches(field.schema()).stream()
            .anyMatch(
                type ->
                    type.propsContainsKey("connect.default")
                        || String.valueOf(type.getProp("connect.name")).startsWith("io.debezium."));
  }
}
